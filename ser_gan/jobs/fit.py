"""Trains an emotion classifier, with synthetic rows only if they clearly help on held-out speakers."""

from dataclasses import dataclass, replace
from typing import Any

from ser_gan.classifiers.predictor import Predictor
from ser_gan.evaluation import augmenters
from ser_gan.evaluation.conditions import Run
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.fitting import predictor_from, recalibrated
from ser_gan.evaluation.runner import Runner
from ser_gan.evaluation.scores import Score

REAL_ONLY, AUGMENTED = "real-only", "augmented"


@dataclass(frozen=True)
class FittedModel:
    """Holds the model that was kept, and the held-out scores of both candidates."""

    predictor: Predictor
    kept: str
    real_only: Score
    augmented: Score

    @property
    def score(self) -> Score:
        return self.augmented if self.kept == AUGMENTED else self.real_only


def fit_model(experiment: Experiment, runner: Run | None = None, keep: str = "best") -> FittedModel:
    """Cross-validates logistic regression with and without the CycleGAN's rows, and trains one on all speakers.

    `keep` is "best", "real-only" or "augmented".
    """
    runner, settings = runner or Runner(), experiment.settings
    cyclegan = augmenters.sampler_named("cyclegan", settings, settings.domain_shift)
    real = [augmenters.real_only(folds, calibrated=True) for folds in (experiment.within, experiment.whole)]
    outcomes = {REAL_ONLY: list(runner(real).values())}
    # The final model trains beside the folds, on a core that would stand idle.
    needed = outcomes[REAL_ONLY][: 1 if keep == REAL_ONLY else 2]
    outcomes[AUGMENTED] = list(runner([augmenters.augmented(outcome, cyclegan) for outcome in needed]).values())

    plain, augmented = outcomes[REAL_ONLY][0].score, outcomes[AUGMENTED][0].score
    kept = keep if keep != "best" else AUGMENTED if augmented.clearly_beats(plain) else REAL_ONLY
    tested, final = outcomes[kept]
    about: dict[str, Any] = {
        "kept": kept,
        "split": experiment.split,
        "uar": {REAL_ONLY: plain.mean, AUGMENTED: augmented.mean},
        "uar_by_table": tested.score.by_table,
        "gain": vars(augmented.gain_over(plain)),
    }
    predictor = recalibrated(predictor_from(experiment.whole[0], final.results[0]), experiment.within, tested.results)
    return FittedModel(replace(predictor, about=about), kept, plain, augmented)
