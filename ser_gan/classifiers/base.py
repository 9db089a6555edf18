"""What every classifier is given and must do, and how one is tuned."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ser_gan.classifiers.metrics import clear_margin, uar
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.tables.scaling import Scaler
from ser_gan.tables.splits import deal

VALIDATION_FOLDS = 3
CAUTION = 6  # over the root of the number of speakers: the standard deviations that make a gain clear

Watch = Callable[[Callable[[np.ndarray], np.ndarray]], Mapping[str, float]]


@dataclass(frozen=True)
class TrainingSet:
    """Scaled rows: first the real ones, one for each entry of `groups`, then the synthetic ones."""

    rows: np.ndarray
    labels: np.ndarray
    groups: np.ndarray  # the speaker of each real row
    classes: int
    prior: np.ndarray | None = None  # the weights that a regression is drawn toward; NaN for a class that has none
    copy_count: int = 0  # of the synthetic rows, the last so many are perturbed copies of real ones

    @property
    def real_count(self) -> int:
        return len(self.groups)

    def first(self, count: int) -> TrainingSet:
        return replace(self, rows=self.rows[:count], labels=self.labels[:count], groups=self.groups[:count])

    def synthetic_only(self) -> TrainingSet:
        start = self.real_count
        return replace(self, rows=self.rows[start:], labels=self.labels[start:], groups=self.groups[:0])

    def validation_splits(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        """Real rows and labels, then those of held-out speakers, scaled by that training part."""
        real, real_labels = self.rows[: self.real_count], self.labels[: self.real_count]
        for held_out in held_out_masks(self.groups) if len(set(self.groups)) > 1 else ():
            rows, labels = real[~held_out], real_labels[~held_out]
            if len(np.unique(labels)) > 1:
                scaler = Scaler.fit(rows)
                yield scaler.scale(rows, out=rows), labels, scaler.scale(real[held_out]), real_labels[held_out]


def held_out_masks(groups: np.ndarray) -> list[np.ndarray]:
    """The rows of each validation part: whole speakers, or single rows where there is only one speaker."""
    parts = deal(groups if len(set(groups)) > 1 else np.arange(len(groups)), VALIDATION_FOLDS)
    return [parts == part for part in np.unique(parts) if len(groups) > 1]


class Classifier(Protocol):
    """A classifier is a frozen dataclass, whose defaults are the settings that `compare` uses."""

    def train(self, data: TrainingSet, seed: int, run: TrainingRun, watch: Watch) -> Arrays:
        """Returns what `probabilities` needs, and facts under "facts/". `watch` scores a predictor for the logs."""

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        """Returns each class's probability, shaped (repeats, rows, classes)."""


def best_on_validation(
    data: TrainingSet,
    choices: tuple[float, ...],
    predict_each: Callable[..., Iterator[np.ndarray]],
    cautious: bool = False,
) -> float:
    """Returns the choice with the best UAR on held-out speakers; the middle one where none can be held out.

    A `cautious` choice leaves the middle one only for a clear gain, since a few speakers' verdict is mostly noise.
    """
    splits = data.validation_splits() if len(choices) > 1 else ()
    runs = [(truth, np.stack(list(predict_each(rows, labels, unseen)))) for rows, labels, unseen, truth in splits]
    if not runs:
        return choices[len(choices) // 2]
    truth, predictions = (np.concatenate(parts, axis=-1) for parts in zip(*runs, strict=True))
    if cautious:
        middle, right = len(choices) // 2, (predictions == truth).astype(float)
        margins = [clear_margin(each - right[middle], truth, CAUTION / len(set(data.groups)) ** 0.5) for each in right]
        return choices[int(np.argmax(margins)) if max(margins) > 0 else middle]
    return choices[int(np.argmax([uar(truth, predicted) for predicted in predictions]))]
