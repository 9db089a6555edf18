"""Logistic regression for rows in one corpus's own units, which knows how far its answers can be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from ser_gan.classifiers import confidence
from ser_gan.classifiers.base import TrainingSet, held_out_masks
from ser_gan.classifiers.confidence import UsualRange
from ser_gan.classifiers.linear import Linear, logits
from ser_gan.runtime.archives import Arrays
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler, moments, without_tails

STORED_DISTANCES = 1000
FOREIGN_RANKS = (0.95, 0.98)  # of a batch's median row: one emotion of a new speaker stays below, a new corpus is above
FOREIGN_SQUARED_SCORES = (1.5, 2.0)  # the same for a model without a usual range, whose own rows lie near 1
MIXED_VARIANCES = (0.32, 0.36)  # of a batch on the emotion axis; mixed sentences of another corpus give 0.4 to 0.7


@dataclass(frozen=True)
class CorpusModel:
    """Holds one corpus's scaler and weights. Until it is calibrated, it trusts every row."""

    scaler: np.ndarray
    weights: np.ndarray
    usual_range: np.ndarray | None = None
    held_out_distances: np.ndarray | None = None  # sorted
    emotion_axis: np.ndarray | None = None  # along which the classes differ most, scaled to a variance of 1

    def to_arrays(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if array is not None}

    def scale(self, rows: np.ndarray) -> np.ndarray:
        return Scaler(*self.scaler).scale(rows)

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """How unlike the training rows each z-scored row is, from 0 to 1. NaN where the model cannot tell."""
        if self.usual_range is None or self.held_out_distances is None:
            return np.full(len(scores), np.nan)
        return confidence.ranks(UsualRange(*self.usual_range).distance(scores), self.held_out_distances)

    def foreignness(self, scores: np.ndarray) -> np.ndarray:
        """For each z-scored row, a value that is at most 0 in this model's corpus and at least 1 in another."""
        values, (own, foreign) = self.ranks(scores), FOREIGN_RANKS
        if self.usual_range is None:
            values, (own, foreign) = np.minimum(scores**2, 36).mean(axis=1), FOREIGN_SQUARED_SCORES
        return (values - own) / (foreign - own)

    def mixedness(self, self_scaled: np.ndarray) -> float:
        """Returns 1 for a batch that varies along the classes' differences, and 0 for one of mostly one emotion."""
        if self.emotion_axis is None:
            return 1.0
        return float(np.interp((without_tails(self_scaled) @ self.emotion_axis).var(), MIXED_VARIANCES, (0, 1)))

    def sharpened(self, factor: float) -> "CorpusModel":
        return replace(self, weights=self.weights.astype(np.float64) * factor)

    def calibrated(self, own: Table, classes: tuple[str, ...], c: float) -> "CorpusModel":
        """Learns the usual range from the training rows, and how sure to be from speakers held out of them."""
        labels, distances = own.class_numbers(classes), np.zeros(len(own))
        held_out_logits, tested = np.zeros((len(own), len(classes))), np.zeros(len(own), bool)
        for held_out in held_out_masks(own.groups):
            scaler = Scaler.fit(own.features[~held_out])
            known, unseen = scaler.scale(own.features[~held_out]), scaler.scale(own.features[held_out])
            distances[held_out] = UsualRange.fit(known).distance(unseen)
            if len(set(labels[~held_out])) > 1:
                learned = Linear((c,)).fit(TrainingSet(known, labels[~held_out], own.groups[~held_out], len(classes)))
                held_out_logits[held_out], tested[held_out] = logits(learned["weights"], unseen), True
        stored = np.quantile(distances, np.linspace(0, 1, STORED_DISTANCES))
        scores = self.scale(own.features)
        model = CorpusModel(self.scaler, self.weights, np.stack(UsualRange.fit(scores)), stored, _axis(scores, labels))
        trust = confidence.trust_at(confidence.ranks(distances[tested], stored))
        return model.sharpened(confidence.sharpness_for(held_out_logits[tested], trust, labels[tested]))


def _axis(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    usual = without_tails(scores)
    means = np.stack([moments(usual, labels == label)[0] for label in np.unique(labels)])
    direction = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][0]
    return direction / ((usual @ direction).std() or 1)
