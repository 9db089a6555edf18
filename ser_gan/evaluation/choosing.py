"""Chooses a model's synthetic rows on validation speakers, so that a fold's score is that of the choosing too."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from ser_gan.classifiers.base import VALIDATION_FOLDS
from ser_gan.evaluation.conditions import ROWS_PER_CLASS
from ser_gan.evaluation.fitting import Fit, predictor_from, recalibrated
from ser_gan.evaluation.scores import Score
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.archives import Arrays, prefixed
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.tables import leaks
from ser_gan.tables.folds import Fold, validation_folds

REAL_ONLY = "real-only"
LEAST_ROWS_PER_CLASS = 50


@dataclass(frozen=True)
class FitBest:
    """Trains as `Fit` does, with the sampler that gains most among those that clearly gain, or else with none."""

    samplers: Sequence[Sampler] = ()
    name: str = "best"

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        """Returns what `Fit` does, the choice, and the predictions of the model on real rows alone."""
        plain = Fit(REAL_ONLY, cautious=True, calibrated=True).measure(trial, run)
        inner = validation_folds(trial.fold, VALIDATION_FOLDS) if self.samplers else []
        facts = {"facts/chosen": np.array(REAL_ONLY), "facts/could_choose": np.array(bool(inner))}
        facts[REAL_ONLY] = plain.get("by_training", np.empty((1, 0), int))
        fit = Fit(self.name, tuple(plain["facts/C"].ravel().tolist()))
        if not inner or (best := self._best(fit, inner, trial.seed)) is None:
            return plain | facts
        fit = replace(fit, calibrated=True)
        validations = [_fitted(fit, fold, _unaware_of(best, fold), trial.seed) for fold in inner]
        result = _fitted(fit, trial.fold, best, trial.seed)
        model = recalibrated(predictor_from(trial.fold, result), inner, validations)
        return result | prefixed("model", model.arrays) | facts | {"facts/chosen": np.array(best.title)}

    def _best(self, fit: Fit, inner: Sequence[Fold], seed: int) -> Sampler | None:
        def validated(sampler: Sampler | None, folds: Sequence[Fold]) -> list[np.ndarray]:
            return [_fitted(fit, fold, sampler and _unaware_of(sampler, fold), seed)["by_training"] for fold in folds]

        real, scores = validated(None, inner), {}
        for sampler in self.samplers:
            first = validated(sampler, inner[:1])  # a gain that this third of the speakers lacks would not be clear
            if Score(inner[:1], first).mean > Score(inner[:1], real[:1]).mean:
                scores[sampler] = Score(inner, first + validated(sampler, inner[1:]), may_pool=True)
        gaining = [each for each in scores if scores[each].clearly_beats(Score(inner, real, may_pool=True))]
        return max(gaining, key=lambda sampler: scores[sampler].mean, default=None)


def _unaware_of(sampler: Sampler, fold: Fold) -> Sampler | None:
    """Returns the sampler without the validation speakers among the rows that it guesses, or None if none are left."""
    if not getattr(sampler, "self_label", False):
        return sampler
    source = sampler.get_params()["source"]
    unseen = source.take(~leaks.same_voices(source, fold.test))
    return copy(sampler).set_params(source=unseen) if unseen else None


def _fitted(fit: Fit, fold: Fold, sampler: Sampler | None, seed: int) -> Arrays:
    count = int(np.clip(fold.train.class_sizes.mean(), LEAST_ROWS_PER_CLASS, ROWS_PER_CLASS))
    count = ROWS_PER_CLASS if getattr(sampler, "self_label", False) else count  # enough to hold its guesses
    sampler = sampler and copy(sampler).set_params(random_state=seed)
    return fit.for_sampler(sampler).measure(Trial(fold, sampler, [], seed, count, False), TrainingRun())
