"""A trial is one fold with one sampler. Measurements on it are stored, and train only what they need."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np

from ser_gan.classifiers.base import TrainingSet
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import ALGORITHM_VERSION, digest, work_key
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.tables.folds import Fold
from ser_gan.tables.scaling import Scaler


class Measurement(Protocol):
    """A measurement is a frozen dataclass, since its fields are part of the key under which its result is stored."""

    @property
    def name(self) -> str: ...

    def measure(self, trial: Trial, run: TrainingRun) -> Arrays: ...


@dataclass(frozen=True, eq=False)
class Trial:
    """Trains its sampler and scales its rows when a measurement first asks for them."""

    fold: Fold
    sampler: Sampler | None  # None trains on real rows alone
    measurements: Sequence[Measurement]
    seed: int
    rows_per_class: int | None = None  # None takes the sampler's natural set
    scale_apart: bool = True  # z-score synthetic rows by their own statistics, as the thesis does
    within: TrainingRun = field(default_factory=TrainingRun)

    @cached_property
    def synthetic_count(self) -> int:
        if self.sampler is None:
            return 0
        sizes = self.fold.train.class_sizes
        return int(len(sizes) * (self.rows_per_class or 0) or self.sampler.natural_counts(sizes).sum())

    @cached_property
    def data_key(self) -> str:
        """A hash of all that a measurement gets to see."""
        fold, sampler = self.fold, self.sampler
        sampling = sampler and (sampler.title, sampler.get_params(), self.rows_per_class, self.scale_apart)
        # With copies or donors, a model also learns from the source's speakers.
        helps = (fold.copies or fold.donors) and (fold.copies, fold.donors, fold.source)
        return digest(ALGORITHM_VERSION, fold.train, fold.test, fold.unscaled, helps, sampling, self.seed)

    @cached_property
    def keys(self) -> list[str]:
        return [work_key(measurement.name, measurement, self.data_key) for measurement in self.measurements]

    def run(self, within: TrainingRun) -> list[Arrays]:
        """Returns the result of each measurement."""
        trial = replace(self, within=within)  # a copy, whose rows are freed on return
        return [
            within.stored(key, partial(measurement.measure, trial))
            for key, measurement in zip(self.keys, self.measurements, strict=True)
        ]

    @cached_property
    def fitted_sampler(self) -> Any:
        assert self.sampler is not None
        return copy(self.sampler).learn(self.fold.train, self.within)  # scikit-learn's clone would copy the source

    @cached_property
    def real_scaler(self) -> Scaler:
        return Scaler.fit(self.fold.train.features)

    @cached_property
    def _scaled(self) -> tuple[TrainingSet, Scaler]:
        """One array holds all rows, and is scaled in place: the thesis's synthetic set is 2.4 GB."""
        train = self.fold.train
        batches = [] if self.sampler is None else self.fitted_sampler.sample(self.rows_per_class)
        rows = np.empty((len(train) + self.synthetic_count, len(train.feature_names)), np.float32)
        self.real_scaler.scale(train.features, out=rows[: len(train)])
        labels, filled = [train.class_numbers(train.classes)], len(train)
        for batch, names in batches:
            rows[filled : filled + len(batch)] = batch
            labels.append(np.searchsorted(train.classes, names).astype(np.int32))
            filled += len(batch)
        synthetic = rows[len(train) :]
        scaler = Scaler.fit(synthetic) if len(synthetic) and self.scale_apart else self.real_scaler
        scaler.scale(synthetic, out=synthetic)
        return TrainingSet(rows, np.concatenate(labels), train.groups, len(train.classes)), scaler

    @property
    def training_set(self) -> TrainingSet:
        return self._scaled[0]

    @property
    def synthetic_scaler(self) -> Scaler:
        return self._scaled[1]
