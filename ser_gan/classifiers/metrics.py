"""Unweighted average recall and the confusion matrix."""

import numpy as np


def confusion(labels: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """Row i holds the percentage of class i predicted as each class; NaN where class i is absent."""
    cells = labels.astype(np.int64) * classes + predictions
    counts = np.bincount(cells.ravel(), minlength=classes**2).reshape(classes, classes)
    totals = counts.sum(axis=1, keepdims=True)
    return np.divide(100 * counts, totals, out=np.full(counts.shape, np.nan), where=totals > 0)


def uar(labels: np.ndarray, predictions: np.ndarray) -> float:
    """The mean recall, in percent, of the classes that occur in `labels`."""
    return 100 * float(np.mean([(predictions[labels == label] == label).mean() for label in np.unique(labels)]))
