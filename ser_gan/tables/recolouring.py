"""Gives source rows the target's correlations, which small generators cannot learn in a few hundred steps."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ser_gan.runtime.randomness import generator_for

MOST_ROWS = 10_000  # enough for the leading components
BLOCK_ROWS = 4096


def _components(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The standard deviation along each leading principal direction, and those directions."""
    _, singular, directions = randomized_svd(centred, min(count, *centred.shape), n_iter=2, random_state=0)
    spreads = singular / len(centred) ** 0.5
    real = spreads > 1e-3 * spreads[0]
    return spreads[real], directions[real]


def _some(rows: np.ndarray) -> np.ndarray:
    return generator_for("recolouring").permutation(len(rows))[:MOST_ROWS]


@dataclass(frozen=True)
class Recolouring:
    """Replaces a row's part in each leading component of the source by as much of the target's."""

    mean: np.ndarray
    directions: np.ndarray
    replacements: np.ndarray

    @classmethod
    def fit(cls, source: np.ndarray, deviations: np.ndarray, count: int) -> Recolouring:
        """`deviations` are the target's rows less their class's mean."""
        mean = source.mean(axis=0, dtype=np.float64).astype(np.float32)
        if not count:
            return cls(mean, *np.empty((2, 0, len(mean)), np.float32))
        wanted_spreads, wanted = _components(deviations[_some(deviations)], count)
        spreads, directions = _components(source[_some(source)] - mean, count)
        count = min(len(spreads), len(wanted_spreads))
        ratios = wanted_spreads[:count] / spreads[:count]
        return cls(mean, directions[:count], ratios[:, None] * wanted[:count] - directions[:count])

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """Changes `rows` in place, and returns them."""
        if len(self.directions):
            for block in np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS)):
                block += (block - self.mean) @ self.directions.T @ self.replacements
        return rows
