"""One method's predictions on the test rows of every fold, and the figures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ser_gan.classifiers import metrics
from ser_gan.evaluation.intervals import Gain, paired_gain
from ser_gan.runtime.archives import plain
from ser_gan.tables.folds import Fold


@dataclass(frozen=True)
class Score:
    """`predictions` holds class numbers for each fold, shaped (repeats, test rows).

    The UAR is the mean over folds, as in the thesis. Where folds test different classes, that mean is no UAR, and
    `may_pool` then scores all their predictions together.
    """

    folds: Sequence[Fold]
    predictions: Sequence[np.ndarray]
    may_pool: bool = False

    @cached_property
    def _truth(self) -> np.ndarray:
        return np.concatenate([fold.test.class_numbers(fold.train.classes) for fold in self.folds])

    @cached_property
    def _predicted(self) -> np.ndarray:
        return np.concatenate(self.predictions, axis=1)

    @property
    def _fold_numbers(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.folds)), [len(fold.test) for fold in self.folds])

    @property
    def _parts(self) -> np.ndarray:
        """The part that each row is scored in: its fold, or one for all."""
        pooled = self.may_pool and len({fold.test.classes for fold in self.folds}) > 1
        return self._fold_numbers * (not pooled)

    def _uars(self, parts: np.ndarray) -> np.ndarray:
        masks = [parts == part for part in np.unique(parts)]
        return np.array(
            [[metrics.uar(self._truth[rows], repeat[rows]) for repeat in self._predicted] for rows in masks]
        ).T

    @property
    def uars(self) -> np.ndarray:
        """Each fold's own UAR, shaped (repeats, folds)."""
        return self._uars(self._fold_numbers)

    @property
    def repeats(self) -> np.ndarray:
        """The UAR of each repeat."""
        return self._uars(self._parts).mean(axis=1)

    @property
    def mean(self) -> float:
        return float(self.repeats.mean())

    @property
    def by_table(self) -> list[float]:
        """The UAR on each of the tables that were pooled, in their order."""
        origins = [each for fold in self.folds if (each := fold.as_given[1].origins) is not None]
        return self._uars(np.concatenate(origins)).mean(axis=0).tolist() if origins else []

    @property
    def confusion(self) -> np.ndarray:
        """Each class's row, averaged over the repeats and over the parts that test it."""
        classes, parts = len(self.folds[0].train.classes), self._parts
        masks = [parts == part for part in np.unique(parts)]
        matrices = [metrics.confusion(self._truth[rows], self._predicted[:, rows], classes) for rows in masks]
        return np.ma.masked_invalid(matrices).mean(axis=0).filled(np.nan)

    @property
    def chance(self) -> float:
        return 100 / len(self.folds[0].train.classes)

    @property
    def _right(self) -> np.ndarray:
        return (self._predicted == self._truth).mean(axis=0)

    def gain_over(self, other: Score) -> Gain:
        """Both must have been scored on the same test rows."""
        return self._gain(self._right - other._right)

    def margin_over(self, other: Score, deviations: float = metrics.CLEAR_DEVIATIONS) -> float:
        """Returns `metrics.clear_margin` of the rows that one gets right and the other wrong."""
        return metrics.clear_margin(self._right - other._right, self._truth, deviations)

    def on_rows(self, rows: np.ndarray) -> Score:
        """Returns the score of some test rows, where all folds test the same ones."""
        folds = [replace(fold, test=fold.test.take(rows), unscaled=None) for fold in self.folds]
        return replace(self, folds=folds, predictions=[each[:, rows] for each in self.predictions])

    def clearly_beats(self, other: Score) -> bool:
        """Tells whether the interval lies above zero, and rests on more rows than could fall one way by chance."""
        return self.margin_over(other) > 0 and self.gain_over(other).low > 0

    @property
    def gain_over_chance(self) -> Gain:
        return self._gain(self._right - self.chance / 100)

    @property
    def summary(self) -> dict[str, Any]:
        """The figures that `fit` and `predict` print, in percent, with None for one that is undefined."""
        classes, uar = len(self.folds[0].train.classes), self._gain(self._right)
        counts = metrics.counts(self._truth, self._predicted, classes)
        sums, tested = counts.sum(axis=0) + counts.sum(axis=1), counts.sum(axis=1) > 0
        figures = {"uar": self.mean, "accuracy": 100 * self._right.mean(), "chance": self.chance, "counts": counts}
        figures["macro_f1"] = 200 * (counts.diagonal()[tested] / sums[tested]).mean()
        figures |= {"interval": (uar.low, uar.high), "interval_over": self._units[0]}
        return plain(figures | {"recalls": self.confusion.diagonal()})

    @cached_property
    def _units(self) -> tuple[str, np.ndarray]:
        """What an interval draws. With no speakers, or one in all folds, a row is a unit however often tested."""
        groups = np.concatenate([fold.test.groups for fold in self.folds])
        is_one_voice = len({*groups.tolist(), *self.folds[0].train.groups.tolist()}) == 1
        if is_one_voice or any(fold.test.groups.dtype.kind == "i" for fold in self.folds):
            return "rows", np.concatenate([fold.test.row_hashes for fold in self.folds])
        return "speakers", groups

    def _gain(self, difference: np.ndarray) -> Gain:
        return paired_gain(difference, self._truth, self._parts, self._units[1])
