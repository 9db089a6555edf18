"""Keeps synthetic rows possible: within the range of real rows, and with features in the order that those keep."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

FIRST_ROWS = 8  # nearly every pair of features that has no order shows it within a few rows


def _ordered_pairs(rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The columns (i, j) where i is at most j in every row, unless their ranges already say so."""
    pairs = [np.empty((0, 2), np.int32)]
    for lesser in range(rows.shape[1]):
        greater = np.flatnonzero((low >= low[lesser]) & (high >= high[lesser]) & (low < high[lesser]))
        greater, start = greater[greater != lesser], 0
        while start < len(rows) and len(greater):
            block = rows[start : start + max(FIRST_ROWS, min(start, 1024))]
            greater, start = greater[(block[:, greater] >= block[:, [lesser]]).all(axis=0)], start + len(block)
        pairs.append(np.column_stack([np.full(len(greater), lesser), greater]).astype(np.int32))
    return np.concatenate(pairs)


def _extremes(columns: np.ndarray, pairs: np.ndarray, extreme: np.ufunc) -> np.ndarray:
    """For each column, the extreme of itself and the columns that it is the first of a pair with."""
    result, pairs = columns.copy(), pairs[np.argsort(pairs[:, 0], kind="stable")]
    firsts, starts = np.unique(pairs[:, 0], return_index=True)
    for first, partners in zip(firsts, np.split(pairs[:, 1], starts[1:]), strict=False):
        extreme(result[first], extreme.reduce(columns[partners]), out=result[first])
    return result


@dataclass(frozen=True)
class FeasibleRows:
    """What all real rows have in common. It is learned from their values, so features need no names."""

    low: np.ndarray
    high: np.ndarray
    pairs: np.ndarray

    @classmethod
    def fit(cls, tables: Sequence[np.ndarray]) -> FeasibleRows:
        rows = tables[0] if len(tables) == 1 else np.concatenate(tables)
        low, high = rows.min(axis=0), rows.max(axis=0)
        return cls(low, high, _ordered_pairs(rows, low, high))

    def nearest(self, rows: np.ndarray) -> np.ndarray:
        """Clips each value, and lets values that are out of order meet halfway. A possible row stays as it is."""
        columns = np.ascontiguousarray(rows.clip(self.low, self.high).T)
        # Both of these are in order, as an order that holds in all rows is transitive. So their mean is too.
        raised = _extremes(columns, self.pairs[:, ::-1], np.maximum)
        lowered = _extremes(columns, self.pairs, np.minimum)
        return ((raised.astype(np.float64) + lowered) / 2).T.astype(np.float32, order="C").clip(self.low, self.high)
