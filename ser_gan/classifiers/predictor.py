"""A trained emotion classifier with all that it needs to label new rows, in one versioned file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ser_gan.classifiers import confidence
from ser_gan.classifiers.corpus_model import CorpusModel
from ser_gan.classifiers.linear import logits
from ser_gan.errors import InputError
from ser_gan.runtime.archives import Arrays, check_fields, prefixed, reading, under, write_versioned
from ser_gan.tables import Table
from ser_gan.tables.leaks import name_keys
from ser_gan.tables.scaling import self_scaled

FORMAT, FORMAT_VERSION = "ser-gan model", 2  # version 1 has one corpus, and is not calibrated
FIELDS = {
    "classes": list[str],
    "feature_names": list[str],
    "feature_set": str | None,
    "sample_rate": int | None,
    "about": dict,
}
LEAST_ROWS_TO_ADAPT = 40
ADAPTED_TRUST = 0.35  # as `confidence.LEAST_TRUST`, for a batch from another corpus that was scaled by itself
BLOCK_ROWS = 4096


class Answers(NamedTuple):
    """Holds what a model says of a table's rows."""

    probabilities: np.ndarray  # (rows, classes)
    unfamiliar: np.ndarray | None  # a mask of the rows unlike the training rows; None where the model cannot tell
    adapted: float  # how far the batch, or any speaker's rows, were scaled by themselves: from 0 to 1


@dataclass(frozen=True)
class Predictor:
    """One `CorpusModel` for each corpus that it was trained on. A gate sends each row to its corpus's model."""

    classes: list[str]
    feature_names: list[str]
    arrays: Arrays
    feature_set: str | None = None
    sample_rate: int | None = None
    about: dict[str, Any] = field(default_factory=dict)  # how it was trained, and what it scored

    @staticmethod
    def arrays_of(models: Sequence[CorpusModel], gate: CorpusModel | None) -> Arrays:
        parts = {f"corpus{number}": model for number, model in enumerate(models)} | ({"gate": gate} if gate else {})
        return {key: array for name, part in parts.items() for key, array in prefixed(name, part.to_arrays()).items()}

    @cached_property
    def _gate(self) -> CorpusModel | None:
        return CorpusModel.from_arrays(arrays) if (arrays := under("gate", self.arrays)) else None

    @cached_property
    def _models(self) -> list[CorpusModel]:
        count = len(self._gate.weights) if self._gate else 1
        return [CorpusModel.from_arrays(under(f"corpus{number}", self.arrays)) for number in range(count)]

    def _rows_of(self, table: Table) -> np.ndarray:
        names, nothing = tuple(self.feature_names), np.empty(0)
        if not any(names):  # it was fitted on an array, so columns go by their order
            if len(table.feature_names) != len(names):
                raise InputError(
                    f"{table.name}: has {len(table.feature_names):,} features, and the model {len(names):,}."
                )
            return table.features
        known = Table("the model", nothing, nothing, names, feature_set=self.feature_set, sample_rate=self.sample_rate)
        if set(names) < set(table.feature_names):  # the model was trained on some of the features
            table = table.with_features(names)
        return table.matched_to(known).features

    @property
    def knows_speakers(self) -> bool:
        """Whether it can adapt to each speaker."""
        return any(model.voices for model in self._models)

    @property
    def _least_trust(self) -> float:
        if self._models[0].foreign_weights is None:
            return confidence.LEAST_TRUST
        is_whisper = self.feature_names[0].startswith("whisper")
        return confidence.WHISPER_FOREIGN_TRUST if is_whisper else confidence.FOREIGN_TRUST

    def _routed(self, rows: np.ndarray, whole: bool = False) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
        """In blocks, unless `whole`: the numbers of some rows, the number of their corpus, and their z-scores in it."""
        for block in np.split(np.arange(len(rows)), [] if whole else range(BLOCK_ROWS, len(rows), BLOCK_ROWS)):
            corpora = np.zeros(len(block), int)
            if self._gate:
                corpora = logits(self._gate.weights, self._gate.scale(rows[block])).argmax(axis=1)
            for corpus in np.unique(corpora):
                numbers = block[corpora == corpus]
                yield numbers, corpus, self._models[corpus].scale(rows[numbers])

    def logits_and_ranks(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score for each class, and how unlike the training rows it is."""
        scores, ranks = np.empty((len(table), len(self.classes))), np.empty(len(table))
        for numbers, corpus, scaled in self._routed(self._rows_of(table)):
            ranks[numbers] = self._models[corpus].ranks(scaled)
            scores[numbers], _ = self._models[corpus].logits(scaled, ranks[numbers])
        return scores, ranks

    def predict(self, table: Table, adapt_scaling: bool = False) -> Answers:
        """A row's answer depends on the other rows only with `adapt_scaling`."""
        scores, ranks = self.logits_and_ranks(table)
        trust, unfamiliar = (
            confidence.trust_at(ranks, self._least_trust),
            None if np.isnan(ranks).any() else ranks > confidence.UNFAMILIAR_RANK,
        )
        if adapt_scaling:
            return self._adapted(table, ranks, trust)._replace(unfamiliar=unfamiliar)
        return Answers(confidence.trusted_probabilities(scores, trust), unfamiliar, 0.0)

    def _adapted(self, table: Table, ranks: np.ndarray, trust: np.ndarray) -> Answers:
        """Adapts to each speaker, and z-scores the batch by itself as far as it is a mixed one from another corpus.

        Otherwise a batch's mean differs through its emotions, which scaling would erase.
        """
        rows, speakers, is_large = (
            self._rows_of(table),
            name_keys(table.speaker_names),
            len(table) >= LEAST_ROWS_TO_ADAPT,
        )
        if not is_large and not (self.knows_speakers and (speakers != "").any()):
            remedy = " Fewer will do if the input names their speakers." * self.knows_speakers
            raise InputError(
                f"{table.name}: adapting needs at least {LEAST_ROWS_TO_ADAPT} rows, and it has {len(table)}.{remedy}"
            )
        own, shares = np.empty((len(table), len(self.classes))), [0.0]
        foreignness, corpora = np.empty(len(table)), np.empty(len(table), int)
        for numbers, corpus, scaled in self._routed(rows, whole=True):
            own[numbers], furthest = self._models[corpus].logits(scaled, ranks[numbers], speakers[numbers])
            foreignness[numbers], corpora[numbers] = self._models[corpus].foreignness(scaled), corpus
            shares.append(furthest)
        probabilities, model = confidence.trusted_probabilities(own, trust), self._models[np.bincount(corpora).argmax()]
        if share := is_large * float(np.median(foreignness).clip(0, 1)):
            share *= model.mixedness(scores := self_scaled(rows))
            trust = np.full(len(rows), 1 if model.usual_range is None else max(ADAPTED_TRUST, self._least_trust))
            rescaled, _ = model.logits(scores, np.ones(len(rows)), speakers)  # all rows count as unfamiliar
            probabilities += share * (confidence.trusted_probabilities(rescaled, trust) - probabilities)
        return Answers(probabilities, None, max(share, *shares))

    def sharpened(self, factor: float) -> Predictor:
        """This predictor with its logits multiplied by `factor`, which changes no label."""
        return replace(self, arrays=self.arrays_of([model.sharpened(factor) for model in self._models], self._gate))

    def save(self, path: str | Path) -> None:
        """Writes the model to one file, without pickle."""
        write_versioned(path, FORMAT, FORMAT_VERSION, {name: getattr(self, name) for name in FIELDS}, self.arrays)

    @classmethod
    def load(cls, path: str | Path) -> Predictor:
        """Reads a model file of any released version."""
        with reading(path, FORMAT, FORMAT_VERSION, checked_since=2) as (header, arrays):
            check_fields(header, FIELDS)
            if header["format_version"] == 1:
                width, classes = len(header["feature_names"]), len(header["classes"])
                shapes = {"corpus0/scaler": (2, width), "corpus0/weights": (classes, width + 1)}
                arrays = {name: arrays[name.partition("/")[2]].reshape(shape) for name, shape in shapes.items()}
        return cls(arrays=arrays, **{name: header[name] for name in FIELDS})
