"""Finds rows whose features are another row's, exactly, after rounding, or nearly."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors

from ser_gan.tables.scaling import Scaler, without_tails

RELATIVE_ROUNDING = 0.005  # three significant digits, which covers float16 and bfloat16
ARITHMETIC_NOISE = 1e-3  # of a column's spread; a network's sums differ with the batch and the processor
MOST_DECIMALS = 7
SAMPLE_ROWS = 200
SEARCHED_COLUMNS = 24
CHANCE_MATCHES = 0.01  # where more are expected, the features are too few or too coarse to tell a copy by
# As a share of the usual distance to a row's nearest neighbour, an MP3 of a clip lay within 0.53 of it, and
# no other speaker's clip within 0.76. Fewer columns could come that near by chance.
NEAR_COPY, COMPARED_COLUMNS = 0.6, 256


def _sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: max(1, len(rows) // SAMPLE_ROWS)].astype(np.float64)


def _last_decimal(sample: np.ndarray) -> np.ndarray:
    """The step of the last decimal place that each column uses."""
    steps = np.full(sample.shape[1], 10.0**-MOST_DECIMALS)
    for decimals in reversed(range(MOST_DECIMALS)):
        steps[(sample.round(decimals).astype(np.float32) == sample).all(axis=0)] = 10.0**-decimals
    return steps


def rounded_copies(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A mask of the rows that differ from one of `others` by no more than rounding, in every column."""
    found = np.zeros(len(rows), bool)
    if not len(rows) or not len(others):
        return found
    samples = _sample(rows), _sample(others)
    low, middle, high = np.percentile(np.concatenate(samples), [25, 50, 75], axis=0)
    # Rounding moves a value by half a step. Counts, whose step is 1, must then be equal.
    step = 0.55 * np.maximum(*map(_last_decimal, samples)) + ARITHMETIC_NOISE * (high - low)
    chance = np.minimum(1, (step + RELATIVE_ROUNDING * abs(middle)) / np.maximum(high - low, 1e-30))
    if np.log(chance).sum() + np.log(len(rows) * len(others)) > np.log(CHANCE_MATCHES):
        return found

    columns = np.argsort(chance, kind="stable")[:SEARCHED_COLUMNS]

    def in_roundings(values: np.ndarray) -> np.ndarray:
        """A scale on which rounding moves a value by at most 1, whatever its size."""
        values = values[:, columns].astype(np.float64)
        return np.sign(values) * np.log1p(RELATIVE_ROUNDING * abs(values) / step[columns]) / RELATIVE_ROUNDING

    distances, nearest = KDTree(in_roundings(others)).query(in_roundings(rows), p=np.inf, distance_upper_bound=1.01)
    for row in np.flatnonzero(np.isfinite(distances)):
        mine, theirs = rows[row].astype(np.float64), others[nearest[row]]
        found[row] = (abs(mine - theirs) <= step + RELATIVE_ROUNDING * np.maximum(abs(mine), abs(theirs))).all()
    return found


def near_copies(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A mask of the rows whose sound is in `others` too, though it may have been encoded or resampled."""
    if rows.shape[1] < COMPARED_COLUMNS or not len(rows) or not len(others):
        return np.zeros(len(rows), bool)
    rows, others = (each[:, :: rows.shape[1] // COMPARED_COLUMNS] for each in (rows, others))
    larger = max(rows, others, key=len)
    larger = larger[:: 1 + len(larger) // (20 * SAMPLE_ROWS)]
    if len(larger) < 2:
        return np.zeros(len(rows), bool)
    scaler = Scaler.fit(larger)
    rows, others, larger = (without_tails(scaler.scale(each)) for each in (rows, others, larger))
    usual = np.median(NearestNeighbors(n_neighbors=2).fit(larger).kneighbors(_sample(larger))[0][:, 1])
    return pairwise_distances_argmin_min(rows, others)[1] < NEAR_COPY * usual
