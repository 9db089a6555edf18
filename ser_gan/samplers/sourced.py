"""The base of samplers that turn unlabelled rows into labelled ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from ser_gan.errors import InputError
from ser_gan.randomness import Shuffled
from ser_gan.samplers.base import Sampler
from ser_gan.scaling import Scaler
from ser_gan.tables import Table
from ser_gan.workspace import Workspace


class SourcedSampler(Sampler):
    """`source` is an array, a data frame or a `Table`. Named columns are matched by name, others by position.

    A class gets one synthetic row per source row. Asked for more, it starts over, and rows repeat.
    """

    source: Any

    def source_for(self, table: Table) -> Table:
        source = self.source
        if source is None:
            raise InputError(f"{type(self).__name__} needs source=, the unlabelled rows.")
        if not isinstance(source, Table):
            rows = check_array(source, dtype=np.float32, input_name="source")
            named = isinstance(source, pd.DataFrame)
            names = tuple(map(str, source.columns)) if named else _positions(rows.shape[1])
            source = Table("source", np.arange(len(rows)), rows, names)
        width = len(table.feature_names)
        if len(source.feature_names) != width:
            raise InputError(f"{source.name} has {len(source.feature_names)} features, but {table.name} has {width}.")
        if _positions(width) in (source.feature_names, table.feature_names):
            return replace(source, feature_names=table.feature_names)
        return source.matched_to(table)

    def learn(self, table: Table, workspace: Workspace | None = None) -> Self:
        self.source_ = self.source_for(table)
        return super().learn(table, workspace)

    def natural_counts(self, class_sizes: np.ndarray) -> np.ndarray:
        return np.full(len(class_sizes), len(self.source))

    def _scaled_source(self, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        scaler = Scaler(*self.arrays_["source_scaler"])
        order = Shuffled(np.arange(len(self.source_)), random.integers(2**63))
        for start, size in zip(np.cumsum([0, *sizes]), sizes, strict=False):
            yield scaler.scale(self.source_.features[order.span(start, size)])


def _positions(width: int) -> tuple[str, ...]:
    return tuple(map(str, range(width)))
