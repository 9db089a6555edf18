"""Chooses what a model learns from on validation speakers, so that a fold's score is that of the choosing too."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ser_gan.classifiers.base import VALIDATION_FOLDS
from ser_gan.evaluation.conditions import rows_for_choosing
from ser_gan.evaluation.fitting import Fit, predictor_from, recalibrated
from ser_gan.evaluation.scores import Score
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.archives import Arrays, prefixed
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.tables import leaks
from ser_gan.tables.folds import Fold, validation_folds

REAL_ONLY, NO_SAMPLER = "real-only", "none"
ENOUGH_VALIDATION_ROWS = 1500
CLEAR_AMONG_SEVERAL = 2.8  # standard deviations, as in `metrics.clear_margin`
BORROWING = (0.7, 0.0)  # the factor on the donors' weights: where it starts, and what it may fall to
COPY_WEIGHTS = (25, 50), (0.5, 0)  # by the rows of a class, the weight of all copies against all real rows
ENOUGH_TO_LOWER = 1.25  # standard deviations
TUNING_SHARE, LOWERING_SHARE, CHOOSING_SHARE = 0.25, 0.15, 0.25  # of the time, of which the last model takes the rest


def winner(scores: Sequence[Score], deviations: float) -> int:
    """Returns the position of the score that is most clearly above the first, or else 0."""
    return int(np.argmax([0, *(score.margin_over(scores[0], deviations) for score in scores[1:])]))


def validated_winner[Way](
    ways: Sequence[Way],
    inner: Sequence[Fold],
    predictions: Callable[[Sequence[Way], Sequence[Fold]], list[list[np.ndarray]]],
    deviations: float,
) -> Way:
    """Returns the `winner` on the folds. A way that gains nothing on the first of them is not trained on the rest."""
    if not inner or len(ways) == 1:
        return ways[0]
    first = predictions(ways, inner[:1])
    left = [
        at for at in range(len(ways)) if not at or Score(inner[:1], first[at]).mean > Score(inner[:1], first[0]).mean
    ]
    rest = predictions([ways[at] for at in left], inner[1:]) if left[1:] and inner[1:] else [[] for _ in left]
    scores = [Score(inner, first[at] + more, may_pool=True) for at, more in zip(left, rest, strict=True)]
    return ways[left[winner(scores, deviations)]]


def choosing_folds(fold: Fold, with_source: bool = False) -> list[Fold]:
    """Returns the validation folds, or as many of them as a large corpus needs."""
    inner = validation_folds(fold, VALIDATION_FOLDS, with_source)
    return inner[: 1 + np.searchsorted(np.cumsum([len(each.test) for each in inner]), ENOUGH_VALIDATION_ROWS)]


@dataclass(frozen=True)
class FitBest:
    """Trains the model that `fit` saves.

    Donors and copies start at weights that suit most corpora, which validation may lower. The trial's own sampler is
    always used. Without one, the best of `samplers` is, if it clearly gains.
    """

    samplers: Sequence[Sampler] = ()
    name: str = "best"
    borrows: bool = False
    copies: bool = False
    c_values: tuple[float, ...] | None = None  # if given, the model is only scored, and need not be fit to save

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays:
        """Returns what `Fit` does, the choices, and the predictions of the model on real rows alone."""
        fold, quiet = trial.fold, TrainingRun(run.store)
        borrows, copies = self.borrows and bool(fold.donors), self.copies and bool(fold.copies)
        chooses = borrows or copies or bool(self.samplers)
        is_plain = not (chooses or trial.sampler)
        result = {"facts/C": np.array(self.c_values)}
        if is_plain or not self.c_values:
            result = Fit(REAL_ONLY, self.c_values, calibrated=is_plain).measure(replace(trial, sampler=None), quiet)
            run.monitor.advance(TUNING_SHARE)
        real_only = result.get("by_training", np.empty((1, 0), int))
        fit, inner = Fit(self.name, tuple(result["facts/C"].ravel().tolist())), choosing_folds(fold) if chooses else []

        @cache
        def validated(fit: Fit, sampler: Sampler | None, at: int) -> Arrays:
            if self.c_values and not sampler:  # the recipes that are compared share these through the store
                return Trial(inner[at], None, [fit], trial.seed).run(quiet)[0]
            return _fitted(fit, inner[at], sampler and _unaware_of(sampler, inner[at]), trial.seed, quiet)

        def lowered(fits: Sequence[Fit]) -> Fit:
            found = [[validated(each, None, at)["by_training"] for at in range(len(inner))] for each in fits]
            return fits[winner([Score(inner, each, may_pool=True) for each in found], ENOUGH_TO_LOWER) if inner else 0]

        def predictions(samplers: Sequence[Sampler | None], folds: Sequence[Fold]) -> list[list[np.ndarray]]:
            plain = replace(fit, borrowing=0.0 if borrows else None, copy_weight=None)  # which is quicker
            return [[validated(plain, each, inner.index(part))["by_training"] for part in folds] for each in samplers]

        if borrows:
            fit = lowered([replace(fit, borrowing=factor) for factor in BORROWING])
        if copies:
            start = float(np.interp(fold.train.class_sizes.mean(), *COPY_WEIGHTS))
            fit = replace(fit, copy_weight=0.0)
            fit = lowered([replace(fit, copy_weight=start), fit]) if start else fit
        run.monitor.advance(LOWERING_SHARE)
        sampler = trial.sampler or validated_winner([None, *self.samplers], inner, predictions, CLEAR_AMONG_SEVERAL)
        run.monitor.advance(CHOOSING_SHARE * bool(self.samplers))
        fit = replace(fit, calibrated=True, labels_only=bool(self.c_values))
        if sampler and not trial.sampler:
            result = _fitted(fit, fold, sampler, trial.seed, quiet)
            if not fit.labels_only:
                validations = [validated(fit, sampler, at) for at in range(len(inner))]
                result |= prefixed("model", recalibrated(predictor_from(fold, result), inner, validations).arrays)
        elif not is_plain:
            result = fit.for_sampler(sampler).measure(trial, run)
        facts = {"sampled": sampler.title if sampler else NO_SAMPLER, "could_choose": bool(inner)}
        facts |= {"borrowing": fit.borrowing or 0.0, "copy_weight": fit.copy_weight or 0.0}
        return result | {REAL_ONLY: real_only} | {f"facts/{name}": np.array(fact) for name, fact in facts.items()}


def _unaware_of(sampler: Sampler, fold: Fold) -> Sampler | None:
    """Returns the sampler without the validation speakers among the rows that it guesses, or None if none are left."""
    if not getattr(sampler, "self_label", False):
        return sampler
    source = sampler.get_params()["source"]
    unseen = source.take(~leaks.same_voices(source, fold.test))
    return copy(sampler).set_params(source=unseen) if unseen else None


def _fitted(fit: Fit, fold: Fold, sampler: Sampler | None, seed: int, run: TrainingRun) -> Arrays:
    sampler = sampler and copy(sampler).set_params(random_state=seed)
    return fit.for_sampler(sampler).measure(
        Trial(fold, sampler, [], seed, rows_for_choosing(fold, sampler), False), run
    )
