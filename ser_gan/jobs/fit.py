"""Trains an emotion classifier, and scores the way that it was trained on held-out speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ser_gan.classifiers.predictor import Predictor
from ser_gan.errors import InputError
from ser_gan.evaluation import augmenters
from ser_gan.evaluation.choosing import REAL_ONLY, FitBest
from ser_gan.evaluation.conditions import Condition, Outcome, Run
from ser_gan.evaluation.experiment import NO_SOURCE, Experiment, check_has_source
from ser_gan.evaluation.fitting import predictor_from, recalibrated
from ser_gan.evaluation.runner import Runner
from ser_gan.evaluation.scores import Score
from ser_gan.names import name_mark
from ser_gan.samplers import SAMPLERS
from ser_gan.tables.folds import Fold

BEST, AUGMENTED, ADAPTED = "best", "augmented", "adapted to each speaker"


@dataclass(frozen=True)
class FittedModel:
    """Holds the model, and the held-out scores of its own way of training, which comes first, and of others."""

    predictor: Predictor
    kept: str  # "real-only", "augmented" or a sampler's name
    tried: Sequence[str]  # the samplers that each fold chose among
    tested: Outcome
    scores: dict[str, Score]

    @property
    def score(self) -> Score:
        """That of the model, for one file at a time."""
        return self.tested.score


def fit_model(experiment: Experiment, runner: Run | None = None, keep: str = BEST) -> FittedModel:
    """Trains in each fold and on all speakers. `keep` is "best", "real-only" or "augmented", as in `fit`."""
    tried, folds = _candidates(experiment, keep), experiment.within
    if keep == BEST and not experiment.source:
        sourced = ", ".join(name for name, kind in SAMPLERS.items() if "source" in kind().get_params())
        experiment.notes.append(f"Not tried: {sourced}. They need --source, as {NO_SOURCE}.")
    runner = runner or Runner(networks=keep == AUGMENTED)
    # The final model trains beside the folds, on a core that would stand idle.
    (plain, _), (tested, final) = _trained(experiment, runner, keep, [folds, experiment.whole])
    predictor = _model_of(final, keep)
    if keep == AUGMENTED:
        predictor = recalibrated(predictor, folds, tested.results)
    scores = {keep: tested.score, REAL_ONLY: replace(plain, test_scaling=REAL_ONLY).score}
    if predictor.knows_speakers and any("adapted" in result for result in tested.results):
        adapted = [result.get("adapted", result["by_training"]) for result in tested.results]
        scores[ADAPTED] = Score(folds, adapted, may_pool=True)
    about: dict[str, Any] = {
        "split": experiment.split,
        "uar": {name: score.mean for name, score in scores.items()},
        "uar_by_table": tested.score.by_table,
        "gain": vars(tested.score.gain_over(scores[REAL_ONLY])),
    }
    predictor = replace(predictor, about=predictor.about | about)
    return FittedModel(predictor, predictor.about["kept"], tried, tested, scores)


def trained_on_all(experiment: Experiment, keep: str = BEST) -> Predictor:
    """Returns the model that `fit_model` ends with, without scoring it in folds."""
    if keep == AUGMENTED:  # which is calibrated by those folds
        return fit_model(experiment, keep=keep).predictor
    return _model_of(_trained(experiment, Runner(networks=False), keep, [experiment.whole])[1][0], keep)


def _candidates(experiment: Experiment, keep: str) -> list[str]:
    """Returns the names of the samplers that need no network, and nothing else that the experiment lacks."""
    if keep not in (BEST, REAL_ONLY, AUGMENTED):
        raise InputError(f"keep must be {BEST}, {REAL_ONLY} or {AUGMENTED}, not {keep!r}.")

    def is_possible(sampler: Any) -> bool:
        lacks_source = "source" in sampler.get_params() and not experiment.source
        lacks_guesses = getattr(sampler, "self_label", False) and not experiment.settings.self_label
        return not (sampler.has_networks or lacks_source or lacks_guesses)

    return [name for name, kind in SAMPLERS.items() if keep == BEST and is_possible(kind())]


def _trained(experiment: Experiment, runner: Run, keep: str, splits: Sequence[Sequence[Fold]]) -> list[list[Outcome]]:
    """Returns each split's outcome without the CycleGAN, and then each one's outcome as it is kept."""
    settings = experiment.settings
    if keep == AUGMENTED:
        check_has_source(experiment.target, experiment.source)
    if keep == REAL_ONLY:
        splits = [[replace(fold, copies=None) for fold in folds] for folds in splits]
    makers = [augmenters.sampler_named(name, settings, settings.domain_shift) for name in _candidates(experiment, keep)]

    def measurement(fold: Fold) -> FitBest:
        return FitBest([make(fold) for make in makers], BEST if makers else REAL_ONLY)

    plain = list(runner([Condition(folds, measurement, as_predicted=True) for folds in splits]).values())
    if keep != AUGMENTED:
        return [plain, plain]
    cyclegan = augmenters.sampler_named("cyclegan", settings, settings.domain_shift)
    return [plain, list(runner([augmenters.augmented(each, cyclegan, calibrated=True) for each in plain]).values())]


def _model_of(final: Outcome, keep: str) -> Predictor:
    (fold,), (result,) = final.condition.folds, final.results
    marks = sorted({name_mark(name) for name in set(fold.train.speaker_names.tolist()) - {""}})
    about = {"kept": str(result.get("facts/chosen", keep)), "speakers": marks}
    return replace(predictor_from(fold, result), about=about)
