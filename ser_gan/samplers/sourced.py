"""The base of samplers that turn unlabelled rows into labelled ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array

from ser_gan.errors import InputError
from ser_gan.runtime.randomness import Shuffled, generator_for
from ser_gan.runtime.store import ALGORITHM_VERSION
from ser_gan.runtime.workspace import Workspace
from ser_gan.samplers import self_labelling
from ser_gan.samplers.base import Sampler, column_names
from ser_gan.tables import Table, leaks
from ser_gan.tables.scaling import Scaler, moments

MOST_CONDITIONS = 500
LARGEST_OFFSET = 4.0  # in the target's standard deviations


class SourcedSampler(Sampler):
    """A class gets one synthetic row per source row. Asked for more, it starts over, and rows repeat.

    source
        An array, a data frame or a `Table`. Named columns are matched by name, others by position.
    domain_shift
        0 leaves the rows like the target's. Otherwise each is moved this many times the way from the target's
        mean to that of a random source speaker (or of the whole source, if it names no speakers). Such rows
        teach a classifier to ignore recording conditions, which helps on another corpus.
    self_label
        For a source that holds the target's emotions, such as the rest of a partly labelled corpus. Its surest
        rows join the target under guessed labels first. That needs speakers to work well: a `Table` that has
        them as the source, and `groups` in `fit`.
    """

    source: Any
    domain_shift: float
    self_label: bool

    def _transfer(self, label: int) -> Callable[[np.ndarray], np.ndarray]:
        """The function from scaled source rows to scaled rows of a class."""
        raise NotImplementedError

    def source_for(self, table: Table) -> Table:
        source = self.source
        if source is None:
            raise InputError(f"{type(self).__name__} needs source=, the unlabelled rows.")
        if not isinstance(source, Table):
            rows = check_array(source, dtype=np.float32, input_name="source")
            source = Table("source", np.arange(len(rows)), rows, column_names(source, rows))
        width = len(table.feature_names)
        if len(source.feature_names) != width:
            raise InputError(f"{source.name} has {len(source.feature_names)} features, but {table.name} has {width}.")
        mine, theirs, positions = source.feature_names, table.feature_names, tuple(map(str, range(width)))
        if not any(mine) or not any(theirs) or (positions in (mine, theirs) and set(mine) != set(theirs)):
            return source  # one side has no names, or only pandas' numbers against names
        return source.matched_to(table)

    def learn(self, table: Table, workspace: Workspace | None = None) -> Self:
        self.source_ = self.source_for(table)
        super().learn(table, workspace)
        self.arrays_["offsets"] = self._offsets(table)
        return self

    def _enlarged(self, table: Table) -> Table:
        return self_labelling.with_self_labels(table, self.source_) if self.self_label else table

    def _real_rows(self, rows: np.ndarray) -> list[np.ndarray]:
        return [rows, self.source_.features] if self.domain_shift or self.self_label else [rows]

    def self_labelled_count(self, table: Table) -> int:
        return self_labelling.expected_count(table, self.source_for(table)) if self.self_label else 0

    def _recipe(self, table: Table) -> Any:
        source = self.source_for(table)
        if not self.self_label:
            return source.fingerprint
        voices = source.speakers, table.speakers, table.groups, leaks.same_voices(source, table)
        return source.fingerprint, voices, ALGORITHM_VERSION  # the teacher is a classifier

    def rows_key(self, table: Table) -> Any:
        return self.key(table), self.domain_shift and (self.domain_shift, self.source_for(table).speakers)

    def _offsets(self, table: Table) -> np.ndarray:
        if not self.domain_shift:
            return np.zeros((1, len(table.feature_names)), np.float32)
        source, (mean, spread) = self.source_, moments(table.features)
        speakers = source.speaker_names
        names = generator_for("conditions").permutation(np.unique(speakers))[:MOST_CONDITIONS]
        means = np.stack([moments(source.features, speakers == name)[0] for name in names])
        offsets = (means - mean).clip(-LARGEST_OFFSET * spread, LARGEST_OFFSET * spread)
        return (self.domain_shift * offsets).astype(np.float32)

    def natural_counts(self, class_sizes: np.ndarray) -> np.ndarray:
        return np.full(len(class_sizes), len(self.source))

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        source_scaler, scaler = Scaler(*self.arrays_["source_scaler"]), Scaler(*self.arrays_["scaler"])
        transfer, order = self._transfer(label), Shuffled(np.arange(len(self.source_)), random.integers(2**63))
        for start, size in zip(np.cumsum([0, *sizes]), sizes, strict=False):
            rows = scaler.unscale(transfer(source_scaler.scale(self.source_.features[order.span(start, size)])))
            yield rows + random.choice(self.arrays_["offsets"], size) if self.domain_shift else rows
