"""The bases of samplers that use unlabelled rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ser_gan.errors import InputError
from ser_gan.runtime.randomness import Shuffled, generator_for
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler, matched_rows
from ser_gan.samplers.self_labelling import with_self_labels
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler, moments

MOST_CONDITIONS = 500
LARGEST_OFFSET = 4.0  # in the target's standard deviations


@dataclass(eq=False, repr=False)
class SourcedSampler(Sampler):
    """Has unlabelled rows, and makes one synthetic row per class for each of them.

    Parameters
    ----------
    source : array, data frame or Table
        Unlabelled rows with the features of X. Named columns are matched by name, others by position.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    source: Any = None
    self_label = False
    domain_shift = 0.0

    def source_for(self, table: Table) -> Table:
        """Returns the source as a table whose columns match those of `table`."""
        if self.source is None:
            raise InputError(f"{type(self).__name__} needs source=, the unlabelled rows.")
        return matched_rows(self.source, table)

    def learn(self, table: Table, run: TrainingRun | None = None) -> Self:
        self.source_ = self.source_for(table)
        enlarged = with_self_labels(table, self.source_, run) if self.self_label else table
        super().learn(enlarged, run)
        self.class_sizes_, self.self_labelled_rows_ = table.class_sizes, len(enlarged) - len(table)
        return self

    def keep_feasible(self, *tables: np.ndarray) -> Self:
        return super().keep_feasible(*tables, *[self.source_.features] * bool(self.domain_shift or self.self_label))

    def natural_counts(self, class_sizes: np.ndarray) -> np.ndarray:
        return np.full(len(class_sizes), len(self.source))


@dataclass(eq=False, repr=False, kw_only=True)
class TransferSampler(SourcedSampler):
    """Turns each source row into a row of a class. Asked for more, it starts over, and rows repeat.

    Parameters
    ----------
    domain_shift : float, default=0.0
        Each row is moved this many times the way from the target's mean to that of a random source speaker (or of
        the whole source, if it names no speakers). That teaches a classifier to ignore recording conditions.
    self_label : bool, default=False
        Whether the source's surest rows first join the target under guessed labels. The source must hold the
        target's emotions. It works best with speakers: a `Table` as the source, and `groups` in `fit`.
    source, sampling_strategy, random_state
        As in `SourcedSampler`.
    """

    domain_shift: float = 0.0
    self_label: bool = False

    def _transfer(self, label: int) -> Callable[[np.ndarray], np.ndarray]:
        """Returns the function from scaled source rows to scaled rows of a class."""
        raise NotImplementedError

    def learn(self, table: Table, run: TrainingRun | None = None) -> Self:
        super().learn(table, run)
        self.arrays_["offsets"] = self._offsets(table)
        return self

    def _offsets(self, table: Table) -> np.ndarray:
        if not self.domain_shift:
            return np.zeros((1, len(table.feature_names)), np.float32)
        source, (mean, spread) = self.source_, moments(table.features)
        speakers = source.speaker_names
        names = generator_for("conditions").permutation(np.unique(speakers))[:MOST_CONDITIONS]
        means = np.stack([moments(source.features, speakers == name)[0] for name in names])
        offsets = (means - mean).clip(-LARGEST_OFFSET * spread, LARGEST_OFFSET * spread)
        return (self.domain_shift * offsets).astype(np.float32)

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        source_scaler, scaler = Scaler(*self.arrays_["source_scaler"]), Scaler(*self.arrays_["scaler"])
        transfer, order = self._transfer(label), Shuffled(np.arange(len(self.source_)), random.integers(2**63))
        for start, size in zip(np.cumsum([0, *sizes]), sizes, strict=False):
            rows = scaler.unscale(transfer(source_scaler.scale(self.source_.features[order.span(start, size)])))
            yield rows + random.choice(self.arrays_["offsets"], size) if self.domain_shift else rows
