"""Sahu's classifier, which is also a real-only rival."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from ser_gan.classifiers.base import TrainingSet, Watch, best_on_validation
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun

MOST_KERNEL_ROWS = 15_000  # beyond this, the SVM computes its kernel as it goes


@dataclass(frozen=True)
class Svm:
    """An RBF SVM with balanced class weights. Among several values, C is tuned on validation speakers."""

    c_values: tuple[float, ...] = (0.3, 1.0, 3.0, 10.0, 30.0)

    def train(self, data: TrainingSet, seed: int, run: TrainingRun, watch: Watch) -> Arrays:
        c = best_on_validation(data, self.c_values, lambda *split: _svm_predictions(self.c_values, *split))
        # An SVM is its training rows, so it is solved when asked to predict.
        return {"rows": data.rows, "labels": data.labels, "facts/C": np.array(c)}

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        (predicted,) = _svm_predictions((float(learned["facts/C"]),), learned["rows"], learned["labels"], rows)
        return np.eye(learned["labels"].max() + 1)[predicted][None]


SAHUS_SVM = Svm((10.0,))


def _svm_predictions(
    c_values: tuple[float, ...], rows: np.ndarray, labels: np.ndarray, unseen: np.ndarray
) -> Iterator[np.ndarray]:
    gamma, kernel = 1 / rows.shape[1], "rbf"
    if len(rows) <= MOST_KERNEL_ROWS:  # one matrix product is far faster than libsvm's own loop
        rows, unseen, kernel = rbf_kernel(rows, gamma=gamma), rbf_kernel(unseen, rows, gamma=gamma), "precomputed"
    for c in c_values:
        yield SVC(C=c, kernel=kernel, gamma=gamma, class_weight="balanced").fit(rows, labels).predict(unseen)
