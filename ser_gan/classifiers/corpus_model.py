"""Logistic regression for rows in one corpus's own units, which knows how far its answers can be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from ser_gan.classifiers import confidence
from ser_gan.classifiers.base import TrainingSet, held_out_masks
from ser_gan.classifiers.confidence import UsualRange
from ser_gan.classifiers.linear import Linear, logits
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.stored_fields import check_shapes
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler

STORED_DISTANCES = 1000
FOREIGN_RANKS = (0.95, 0.98)  # of a batch's median row: one emotion of a new speaker stays below, a new corpus is above
FOREIGN_SQUARED_SCORES = (1.5, 2.0)  # the same for a model without a usual range, whose own rows lie near 1


@dataclass(frozen=True)
class CorpusModel:
    """Without `usual_range` and `held_out_distances`, it trusts every row."""

    scaler: np.ndarray
    weights: np.ndarray
    usual_range: np.ndarray | None = None
    held_out_distances: np.ndarray | None = None  # sorted

    def to_arrays(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if array is not None}

    def check(self, classes: int, width: int, calibrated: bool) -> None:
        """Raises TypeError unless its arrays have the right shapes."""
        check_shapes(self.to_arrays(), {"scaler": (2, width), "weights": (classes, width + 1)})
        if calibrated:
            check_shapes(self.to_arrays(), {"usual_range": (2, width), "held_out_distances": (STORED_DISTANCES,)})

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
        model = replace(self, usual_range=np.stack(UsualRange.fit(self.scale(own.features))), held_out_distances=stored)
        trust = confidence.trust_at(confidence.ranks(distances[tested], stored))
        return model.sharpened(confidence.sharpness_for(held_out_logits[tested], trust, labels[tested]))
