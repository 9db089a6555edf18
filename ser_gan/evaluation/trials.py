"""A trial is one fold with one sampler. Measurements on it are stored, and train only what they need."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np

from ser_gan.classifiers import TrainingSet
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import ALGORITHM_VERSION, Slot, Store, digest, work_key
from ser_gan.runtime.workspace import Workspace
from ser_gan.samplers import Sampler
from ser_gan.tables.folds import Fold
from ser_gan.tables.scaling import Scaler


class Measurement(Protocol):
    """A frozen dataclass, since its fields are part of the key under which its result is stored."""

    @property
    def name(self) -> str: ...

    def work(self, trial: "Trial") -> float: ...

    def measure(self, prepared: "Prepared", workspace: Workspace, checkpoint: Slot) -> Arrays: ...


@dataclass(frozen=True, eq=False)
class Trial:
    fold: Fold
    sampler: Sampler | None  # None trains on real rows alone
    measurements: Sequence[Measurement]
    seed: int
    rows_per_class: int | None = None  # None takes the sampler's natural set
    scale_apart: bool = True  # z-score synthetic rows by their own statistics, as the thesis does

    @cached_property
    def synthetic_count(self) -> int:
        if self.sampler is None:
            return 0
        sizes = self.fold.train.class_sizes
        return int(len(sizes) * (self.rows_per_class or 0) or self.sampler.natural_counts(sizes).sum())

    @cached_property
    def data_key(self) -> str:
        """A hash of all that a measurement gets to see."""
        train, test = self.fold.train, self.fold.test
        sampling = self.sampler and (self.sampler.rows_key(train), self.rows_per_class, self.scale_apart)
        pooled = [(table.fingerprint, table.origins) for table in self.fold.unscaled or ()]
        return digest(ALGORITHM_VERSION, train.fingerprint, train.groups, test.fingerprint, pooled, sampling, self.seed)

    @cached_property
    def keys(self) -> list[str]:
        return [work_key(measurement.name, measurement, self.data_key) for measurement in self.measurements]

    def plan(self, store: Store) -> dict[str, float]:
        """The work that is not yet in the store, by key."""
        todo = {
            key: m.work(self) for key, m in zip(self.keys, self.measurements, strict=True) if store.get(key) is None
        }
        if todo and self.sampler is not None and not store.has(self.sampler.key(self.fold.train)):
            todo |= {key: work for key, work in self.sampler.plan(self.fold.train).items() if not store.has(key)}
        return todo

    def run(self, workspace: Workspace) -> list[Arrays]:
        """The result of each measurement."""
        prepared = Prepared(self, workspace)
        if self.sampler is not None:
            workspace = workspace.for_key(self.sampler.key(self.fold.train))
        return [
            workspace.get_or_make(key, partial(measurement.measure, prepared))
            for key, measurement in zip(self.keys, self.measurements, strict=True)
        ]


@dataclass(frozen=True)
class Prepared:
    """The trained sampler and the scaled rows of a trial, made when a measurement first asks for them."""

    trial: Trial
    workspace: Workspace = field(default_factory=Workspace)

    @cached_property
    def sampler(self) -> Any:
        assert self.trial.sampler is not None
        # Not scikit-learn's clone, which would copy the source.
        return type(self.trial.sampler)(**self.trial.sampler.get_params()).learn(self.trial.fold.train, self.workspace)

    @cached_property
    def real_scaler(self) -> Scaler:
        return Scaler.fit(self.trial.fold.train.features)

    @cached_property
    def _scaled(self) -> tuple[TrainingSet, Scaler]:
        """One array holds all rows, and is scaled in place: the thesis's synthetic set is 2.4 GB."""
        trial, train = self.trial, self.trial.fold.train
        batches = [] if trial.sampler is None else self.sampler.sample(trial.rows_per_class)
        rows = np.empty((len(train) + trial.synthetic_count, len(train.feature_names)), np.float32)
        self.real_scaler.scale(train.features, out=rows[: len(train)])
        labels, filled = [train.class_numbers(train.classes)], len(train)
        for batch, names in batches:
            rows[filled : filled + len(batch)] = batch
            labels.append(np.searchsorted(train.classes, names).astype(np.int32))
            filled += len(batch)
        synthetic = rows[len(train) :]
        scaler = Scaler.fit(synthetic) if len(synthetic) and trial.scale_apart else self.real_scaler
        scaler.scale(synthetic, out=synthetic)
        return TrainingSet(rows, np.concatenate(labels), train.groups, len(train.classes)), scaler

    @property
    def training_set(self) -> TrainingSet:
        return self._scaled[0]

    @property
    def synthetic_scaler(self) -> Scaler:
        return self._scaled[1]
