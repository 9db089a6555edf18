"""Unweighted average recall and the confusion matrix."""

import numpy as np

CLEAR_DEVIATIONS = 2.1  # of the sum of the rows' changes, had their signs been random: five rows at the least


def counts(labels: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """Row i holds how often class i was predicted as each class."""
    cells = labels.astype(np.int64) * classes + predictions
    return np.bincount(cells.ravel(), minlength=classes**2).reshape(classes, classes)


def confusion(labels: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """Row i holds the percentage of class i predicted as each class; NaN where class i is absent."""
    totals = (cells := counts(labels, predictions, classes)).sum(axis=1, keepdims=True)
    return np.divide(100 * cells, totals, out=np.full(cells.shape, np.nan), where=totals > 0)


def uar(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The mean recall, in percent, of the classes that occur in `labels`."""
    return 100 * float(np.mean([(predictions[labels == label] == label).mean() for label in np.unique(labels)]))


def clear_margin(changes: np.ndarray, labels: np.ndarray, deviations: float = CLEAR_DEVIATIONS) -> float:
    """Returns a value above 0 where a gain in UAR rests on more rows than could have changed one way by chance."""
    weighted = changes / np.bincount(labels)[labels]
    return float(weighted.sum() - deviations * np.linalg.norm(weighted))
