"""Paired intervals from a bootstrap over speakers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

BOOTSTRAP_DRAWS = 4000


@dataclass(frozen=True)
class Gain:
    """A difference in UAR points with its 95% interval. With one speaker the interval is unbounded."""

    points: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.points:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def paired_gain(difference: np.ndarray, labels: np.ndarray, folds: np.ndarray, speakers: np.ndarray) -> Gain:
    """The gain of one method over another, from the difference in how often each got every test row right.

    Rows weigh what they weigh in the mean UAR over folds, so `points` is the difference of the two reported
    figures. Speakers are drawn with replacement. The percentiles are widened as Student's t widens the normal
    (the expanded percentile interval), since plain ones are too narrow with ten speakers.
    """
    weights = np.zeros(len(labels))
    for fold in np.unique(folds):
        _, members, sizes = np.unique(labels[folds == fold], return_inverse=True, return_counts=True)
        weights[folds == fold] = 1 / (sizes[members] * len(sizes))
    weights /= weights.sum()
    points = 100 * float(weights @ difference)

    names, speaker = np.unique(speakers, return_inverse=True)
    count = len(names)
    if count < 2:
        return Gain(points, -np.inf, np.inf)
    mass, gained = np.zeros((2, count, labels.max() + 1))
    np.add.at(mass, (speaker, labels), weights)
    np.add.at(gained, (speaker, labels), weights * difference)

    random, both = np.random.default_rng(0), np.hstack([mass, gained])
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(BOOTSTRAP_DRAWS))
    drawn_mass, drawn_gain = np.hsplit(np.array([drawn @ both for drawn in draws]), 2)
    shares = (drawn_mass > 0) * mass.sum(axis=0)  # a class that a draw lacks has none
    gains = (shares * drawn_gain / np.where(shares, drawn_mass, 1)).sum(axis=1) / shares.sum(axis=1)
    tail = ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))
    low, high = 100 * np.quantile(gains, [tail, 1 - tail])
    return Gain(points, float(low), float(high))
