"""How far apart two sets of rows are, feature by feature."""

import numpy as np

LARGEST_OWN_GAP = 0.1  # mean Eq. 4.1 between parts of one corpus; LibriSpeech lies 0.67 from CREMA-D


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Eq. 4.1, from two (..., 2, features) arrays of means and standard deviations. Larger is further apart.

    A feature that is constant in both sets has no defined value, and counts as 0.
    """
    gap = (first[..., 0, :] - second[..., 0, :]) ** 2
    spread = first[..., 1, :] ** 2 + second[..., 1, :] ** 2
    return np.divide(gap, spread, out=np.zeros_like(gap), where=spread > 0)


def recorded_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two sets of rows, given by their moments, lie as close as two parts of one corpus."""
    return bool(overlap(first, second).mean() < LARGEST_OWN_GAP)


def ranking(scores: np.ndarray) -> np.ndarray:
    """Column numbers from the highest score down. Ties keep their order, and undefined scores come last."""
    return np.argsort(-scores, kind="stable")
