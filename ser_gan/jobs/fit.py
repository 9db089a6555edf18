"""Trains an emotion classifier, with synthetic rows only if they clearly help on held-out speakers."""

from dataclasses import dataclass, replace
from typing import Any

from ser_gan.classifiers.predictor import Predictor
from ser_gan.evaluation import augmenters
from ser_gan.evaluation.conditions import Run
from ser_gan.evaluation.experiment import NO_SOURCE, Experiment, check_has_source
from ser_gan.evaluation.fitting import predictor_from, recalibrated
from ser_gan.evaluation.runner import Runner
from ser_gan.evaluation.scores import Score

REAL_ONLY, AUGMENTED = "real-only", "augmented"


@dataclass(frozen=True)
class FittedModel:
    """Holds the model that was kept, and the held-out scores of the candidates. With no source there is only one."""

    predictor: Predictor
    kept: str
    scores: dict[str, Score]

    @property
    def score(self) -> Score:
        """That of the model that was kept."""
        return self.scores[self.kept]


def fit_model(experiment: Experiment, runner: Run | None = None, keep: str = "best") -> FittedModel:
    """Cross-validates logistic regression with and without the CycleGAN's rows, and trains one on all speakers.

    `keep` is "best", "real-only" or "augmented".
    """
    runner, settings = runner or Runner(), experiment.settings
    if keep == AUGMENTED:
        check_has_source(experiment.target, experiment.source)
    if not experiment.source:
        experiment.notes.append(f"The CycleGAN needs --source, as {NO_SOURCE}. Only real rows are used.")
    cyclegan = augmenters.sampler_named("cyclegan", settings, settings.domain_shift)
    real = [augmenters.real_only(folds, calibrated=True) for folds in (experiment.within, experiment.whole)]
    outcomes = {REAL_ONLY: list(runner(real).values())}
    if experiment.source:
        # The final model trains beside the folds, on a core that would stand idle.
        needed = outcomes[REAL_ONLY][: 1 if keep == REAL_ONLY else 2]
        outcomes[AUGMENTED] = list(runner([augmenters.augmented(outcome, cyclegan) for outcome in needed]).values())

    scores = {name: tested.score for name, (tested, *_) in outcomes.items()}
    if keep == "best":
        keep = AUGMENTED if AUGMENTED in scores and scores[AUGMENTED].clearly_beats(scores[REAL_ONLY]) else REAL_ONLY
    tested, final = outcomes[keep]
    about: dict[str, Any] = {
        "kept": keep,
        "split": experiment.split,
        "uar": {name: score.mean for name, score in scores.items()},
        "uar_by_table": tested.score.by_table,
        "gain": vars(scores[AUGMENTED].gain_over(scores[REAL_ONLY])) if AUGMENTED in scores else None,
    }
    predictor = recalibrated(predictor_from(experiment.whole[0], final.results[0]), experiment.within, tested.results)
    return FittedModel(replace(predictor, about=about), keep, scores)
