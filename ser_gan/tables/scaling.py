"""Per-feature statistics and scaling, computed in blocks so that memory does not double."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

BLOCK_CELLS = 250_000
LARGEST_SCALED = 1e6  # keeps an outlier in unseen rows from overflowing a network
PRIOR_ROWS = 2  # a speaker's mean is drawn toward the corpus's as if by this many rows
LEAST_CLASS_SPREAD_LEFT = 0.5
USUAL_SCORE = 3.0  # many openSMILE features have long tails beyond this z-score


def _blocks(rows: np.ndarray) -> Iterator[slice]:
    size = max(1, BLOCK_CELLS // rows.shape[1])
    return (slice(start, start + size) for start in range(0, len(rows), size))


def moments(rows: np.ndarray, subset: np.ndarray | None = None) -> np.ndarray:
    """The mean and the standard deviation (ddof 0) of each column, as (2, features) in float64."""
    first = rows[0 if subset is None else subset.argmax()].astype(np.float64)
    count, total, squares = 0, np.zeros_like(first), np.zeros_like(first)
    for block in _blocks(rows):
        if subset is not None and not subset[block].any():
            continue
        # Measured from one of the rows, a constant column has a spread of exactly 0.
        offsets = (rows[block] if subset is None else rows[block][subset[block]]) - first
        count += len(offsets)
        total += offsets.sum(axis=0)
        squares += np.einsum("ij,ij->j", offsets, offsets)
    mean = total / count
    return np.stack([first + mean, np.sqrt(np.maximum(squares / count - mean**2, 0))])


def class_moments(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`moments` of each class number, as (classes, 2, features)."""
    return np.stack([moments(rows, labels == label) for label in range(labels.max() + 1)])


@dataclass(frozen=True)
class Scaler:
    """(x - offset) / spread. A constant column maps to 0, and back to its constant."""

    offset: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, kind: str = "zscore") -> Scaler:
        if kind == "minmax":
            least = rows.min(axis=0).astype(np.float64)
            return cls(least, rows.max(axis=0) - least)
        return cls(*moments(rows))

    def as_array(self) -> np.ndarray:
        """For storage; `Scaler(*array)` reads it back."""
        return np.stack([self.offset, self.spread])

    def scale(self, rows: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        factor = np.divide(1, self.spread, out=np.zeros_like(self.spread), where=self.spread > 0)
        out = np.empty(rows.shape, np.float32) if out is None else out
        for block in _blocks(rows):
            scaled = rows[block] - self.offset
            scaled *= factor
            out[block] = scaled.clip(-LARGEST_SCALED, LARGEST_SCALED, out=scaled)
        return out

    def unscale(self, rows: np.ndarray) -> np.ndarray:
        return rows * self.spread.astype(np.float32) + self.offset.astype(np.float32)


def self_scaled(rows: np.ndarray, kind: str = "zscore") -> np.ndarray:
    """The rows scaled by their own statistics."""
    return Scaler.fit(rows, kind).scale(rows)


def without_tails(scores: np.ndarray) -> np.ndarray:
    """Clipped z-scores, so that no single feature decides how sure a guess is, or how far two rows lie apart."""
    return scores.clip(-USUAL_SCORE, USUAL_SCORE)


def speaker_sums(rows: np.ndarray, speakers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each speaker's sum of rows, their number as a column, and each row's speaker as a position in those."""
    _, members, sizes = np.unique(speakers, return_inverse=True, return_counts=True)
    return pd.DataFrame(rows, copy=False).groupby(members).sum().to_numpy(), sizes[:, None], members


def less_speaker_means(scores: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """Returns z-scored rows without their speaker's mean."""
    sums, sizes, members = speaker_sums(scores, speakers)
    return scores - (sums / (sizes + PRIOR_ROWS)).astype(np.float32)[members]


def keeps_classes(before: np.ndarray, after: np.ndarray, labels: np.ndarray) -> bool:
    """Tells whether the classes still differ without the speakers' means, as they do not if a speaker has one."""
    was, left = (class_moments(rows, labels)[:, 0].var(axis=0).sum() for rows in (before, after))
    return bool(left >= LEAST_CLASS_SPREAD_LEFT * was)
