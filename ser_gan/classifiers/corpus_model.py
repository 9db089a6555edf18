"""Logistic regression for rows in one corpus's own units, which knows how far its answers can be trusted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ser_gan.classifiers import confidence
from ser_gan.classifiers.base import TrainingSet, held_out_masks
from ser_gan.classifiers.confidence import UsualRange
from ser_gan.classifiers.linear import Linear, logits
from ser_gan.classifiers.voices import VoiceModel, both_answers, fit_voiceless
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler, keeps_classes, less_speaker_means, moments, without_tails
from ser_gan.tables.splits import deal

STORED_DISTANCES = 1000
HELD_OUT_ROWS, LEAST_HELD_OUT_SPEAKERS = 5000, 15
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
    voices: VoiceModel | None = None  # where the training rows had speakers
    sharpness: np.ndarray | float = 1.0  # the factor on its logits
    foreign_weights: np.ndarray | None = None  # for unfamiliar rows, where it had donors or copies to learn them from
    elsewhere: np.ndarray | None = None  # the weights of a logit that is above 0 for clipped rows of other corpora

    def to_arrays(self) -> Arrays:
        """Returns what a model file holds of it."""
        own = {name: np.asarray(value) for name, value in vars(self).items() if value is not None and name != "voices"}
        return own | prefixed("voices", vars(self.voices) if self.voices else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> CorpusModel:
        """Undoes `to_arrays`."""
        voices = VoiceModel(**found) if (found := under("voices", arrays)) else None
        return cls(**{name: array for name, array in arrays.items() if "/" not in name}, voices=voices)

    def logits(
        self, scores: np.ndarray, ranks: np.ndarray | None = None, speakers: np.ndarray | None = None
    ) -> tuple[np.ndarray, float]:
        """Returns the logits of z-scored rows, adapted to each named speaker, and the furthest that any was."""
        plain, furthest = logits(self.weights, scores), 0.0
        found = plain * self.sharpness
        if self.foreign_weights is not None and ranks is not None:
            unfamiliar = ranks > confidence.UNFAMILIAR_RANK
            found[unfamiliar] = logits(self.foreign_weights, scores[unfamiliar])
        if self.voices and speakers is not None:
            for name, rows in pd.Series(speakers).groupby(speakers).indices.items():
                if name:
                    voiceless, share = self.voices.adapted(scores[rows], plain[rows])
                    found[rows] += share * (voiceless * self.sharpness - found[rows])
                    furthest = max(furthest, share)
        return found, furthest

    def scale(self, rows: np.ndarray) -> np.ndarray:
        return Scaler(*self.scaler).scale(rows)

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """How unlike the training rows each z-scored row is, from 0 to 1. NaN where the model cannot tell."""
        if self.usual_range is None or self.held_out_distances is None:
            return np.full(len(scores), np.nan)
        ranks = confidence.ranks(UsualRange(*self.usual_range).distance(scores), self.held_out_distances)
        if self.elsewhere is not None:
            ranks[logits(self.elsewhere, without_tails(scores))[:, 0] > 0] = 1
        return ranks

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

    def sharpened(self, factor: float) -> CorpusModel:
        """Returns the model with its logits multiplied by `factor`, which changes no label."""
        return replace(self, sharpness=self.sharpness * factor)

    def calibrated(
        self, own: Table, classes: tuple[str, ...], c: float | None, prior: np.ndarray | None
    ) -> CorpusModel:
        """Learns the usual range from the training rows, and from held-out speakers how sure to be and to adapt.

        With no `c`, it learns only which rows are unfamiliar, which is all that a single row's label depends on.
        """
        data = TrainingSet(self.scale(own.features), own.class_numbers(classes), own.groups, len(classes), prior)
        # Of a large corpus, some speakers are enough to hold out.
        parts = max(1, min(round(len(own) / HELD_OUT_ROWS), len(set(own.groups)) // LEAST_HELD_OUT_SPEAKERS))
        some = own.take(deal(own.groups, parts) == 0)
        labels, masks = some.class_numbers(classes), held_out_masks(some.groups)
        has_voices = all(len(set(labels[~mask])) == len(classes) for mask in masks)
        has_voices = has_voices and c is not None and _can_adapt(own, data)
        answers, distances, tested = (
            np.zeros((len(some), 2 * len(classes))),
            np.zeros(len(some)),
            np.zeros(len(some), bool),
        )
        for held_out in masks:
            scaler = Scaler.fit(some.features[~held_out])
            known, unseen = scaler.scale(some.features[~held_out]), scaler.scale(some.features[held_out])
            distances[held_out] = UsualRange.fit(known).distance(unseen)
            if c and len(set(labels[~held_out])) > 1:
                part = TrainingSet(known, labels[~held_out], some.groups[~held_out], len(classes), prior)
                found, tested[held_out] = logits(Linear((c,)).fit(part)["weights"], unseen), True
                found = both_answers(unseen, found, *fit_voiceless(part, c)) if has_voices else found
                answers[held_out, : found.shape[1]] = found
        stored = np.quantile(distances, np.linspace(0, 1, STORED_DISTANCES))
        trust = confidence.trust_at(confidence.ranks(distances[tested], stored))
        return replace(
            self,
            usual_range=np.stack(UsualRange.fit(data.rows)),
            held_out_distances=stored,
            emotion_axis=_axis(data.rows, data.labels),
            voices=VoiceModel.fit(data, c, TrainingSet(answers, labels, some.groups, len(classes)))
            if c and has_voices
            else None,
            sharpness=confidence.sharpness_for(answers[tested, : len(classes)], trust, labels[tested]),
        )


def _can_adapt(own: Table, data: TrainingSet) -> bool:
    """Tells whether every row has a speaker, and the speakers each show several emotions."""
    is_named = "" not in own.speaker_names and len(set(own.speaker_names)) > 1
    return is_named and keeps_classes(data.rows, less_speaker_means(data.rows, data.groups), data.labels)


def _axis(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    usual = without_tails(scores)
    means = np.stack([moments(usual, labels == label)[0] for label in np.unique(labels)])
    direction = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][0]
    return direction / ((usual @ direction).std() or 1)
