"""A condition is one measurement with one sampler on every fold, and its outcome is a row of a results table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ser_gan.evaluation.intervals import Gain
from ser_gan.evaluation.scores import Score
from ser_gan.evaluation.trials import Measurement, Trial
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.randomness import derive_seed
from ser_gan.samplers.base import Sampler
from ser_gan.tables.folds import VALIDATION_MARK, Fold

ROWS_PER_CLASS = 1000  # of synthetic rows, in a condition that is `as_predicted`
LEAST_ROWS_PER_CLASS = 50
SamplerFactory = Callable[[Fold], Sampler]


def rows_for_choosing(fold: Fold, sampler: Sampler | None) -> int:
    """Returns a class's synthetic rows where many samplers are tried: as many as its real ones, which is quick."""
    if getattr(sampler, "self_label", False) or hasattr(sampler, "donors"):  # whose rows hold more than the real ones
        return ROWS_PER_CLASS
    return int(np.clip(fold.train.class_sizes.mean(), LEAST_ROWS_PER_CLASS, ROWS_PER_CLASS))


@dataclass(frozen=True, eq=False)
class Condition:
    """Says what to measure. By default, rows are scaled and scored as in the thesis.

    With `as_predicted`, all rows are scaled by the real training rows, as `predict` does, and folds that test
    different classes are scored together.
    """

    folds: Sequence[Fold]
    measurement: Measurement | Callable[[Fold], Measurement]
    sampler: SamplerFactory | None = None
    tags: Mapping[str, Any] = field(default_factory=dict)  # which name its row, beside the measurement's name
    seeds: int = 1  # of the sampler
    as_predicted: bool = False

    def measurement_on(self, fold: Fold) -> Measurement:
        return self.measurement(fold) if callable(self.measurement) else self.measurement

    def trials(self) -> list[Trial]:
        """Returns a trial for each seed and fold."""
        trials = []
        for number in range(self.seeds):
            for fold in self.folds:
                seed = derive_seed(fold.seed, fold.name, number)
                sampler = self.sampler(fold).set_params(random_state=seed) if self.sampler else None
                count = rows_for_choosing(fold, sampler) if VALIDATION_MARK in fold.name else ROWS_PER_CLASS
                options = (count, False) if self.as_predicted else (None, True)
                trials.append(Trial(fold, sampler, [self.measurement_on(fold)], seed, *options))
        return trials

    @property
    def labels(self) -> dict[str, Any]:
        """All that names its row."""
        return {"condition": self.measurement_on(self.folds[0]).name, "lambda_cls": None, "sampler": None, **self.tags}


@dataclass(frozen=True)
class Outcome:
    """Holds the results of a condition's trials."""

    condition: Condition
    results: Sequence[Arrays]
    test_scaling: str | None = None  # which predictions count, such as "by_itself", in place of the usual ones
    gains: Mapping[str, Gain] = field(default_factory=dict)  # over other outcomes, by their names in a results row

    @property
    def score(self) -> Score:
        """The score of its predictions, in which the classifiers of all sampler seeds count as repeats."""
        folds, as_predicted = self.condition.folds, self.condition.as_predicted
        scaling = self.test_scaling or ("by_training" if as_predicted else "by_itself")
        by_fold = (self.results[number :: len(folds)] for number in range(len(folds)))
        return Score(folds, [np.concatenate([result[scaling] for result in seeds]) for seeds in by_fold], as_predicted)


class Run(Protocol):
    """Is what a runner is to its callers."""

    def __call__(self, conditions: Iterable[Condition], later: Iterable[Condition] = ()) -> Mapping[Condition, Outcome]:
        """`later` is about as much work as the caller will go on to ask for. Only the time left depends on it."""


def find(outcomes: Iterable[Outcome], **labels: Any) -> Outcome:
    """Returns the first outcome whose condition has these labels."""
    return next(outcome for outcome in outcomes if labels.items() <= outcome.condition.labels.items())
