"""Estimates the share of each class among unlabelled rows, without trusting a single guess."""

import numpy as np
from scipy.optimize import nnls

from ser_gan.classifiers.base import TrainingSet, held_out_masks
from ser_gan.classifiers.linear import Linear

CLASSIFIER = Linear((0.003,))
PULL_TO_EVEN = 0.075  # decides between classes that the classifier can hardly tell apart
SUM_WEIGHT = 10.0


def class_shares(known: TrainingSet, unknown: np.ndarray) -> np.ndarray:
    """The mix of classes that would give a classifier's mean answer on `unknown`.

    Its mean answer on each class comes from held-out speakers. Where none can be held out, the shares are even.
    """
    classes, even = known.classes, np.full(known.classes, 1 / known.classes)
    by_class, on_unknown, counts = np.zeros((classes, classes)), [], np.zeros(classes)
    for held_out in held_out_masks(known.groups):
        if len(set(known.labels[~held_out])) > 1:
            rest = TrainingSet(known.rows[~held_out], known.labels[~held_out], known.groups[~held_out], classes)
            learned = CLASSIFIER.fit(rest)
            np.add.at(by_class, known.labels[held_out], CLASSIFIER.probabilities(learned, known.rows[held_out])[0])
            counts += np.bincount(known.labels[held_out], minlength=classes)
            on_unknown.append(CLASSIFIER.probabilities(learned, unknown)[0].mean(axis=0))
    if not counts.all():
        return even
    answers = by_class.T / counts
    pull = PULL_TO_EVEN * np.ptp(answers, axis=1).max()  # in proportion to how far its answers differ at all
    system = np.vstack([answers, pull * np.eye(classes), np.full(classes, SUM_WEIGHT)])
    return nnls(system, np.r_[np.mean(on_unknown, axis=0), pull * even, SUM_WEIGHT])[0]
