"""Where training keeps its results and reports its progress. The defaults keep and report nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import Checkpoint, Store


class Monitor:
    """Receives what happens during training. Nothing that it is told flows back."""

    keeps_logs = False  # if not, what is measured only for the logs is skipped

    def within(self, title: str) -> Monitor:
        """Returns the monitor of a part of this work."""
        return self

    def unlogged(self) -> Monitor:
        """Returns a monitor that follows only the progress."""
        return self

    def advance(self, share: float, reused: bool = False) -> None:
        """Receives the share of this work that was just done, or found in a checkpoint."""

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        """Receives the losses and other measures of a step."""

    def samples(
        self, step: int, last: bool, classes: Sequence[str], real: list[np.ndarray], fake: list[np.ndarray]
    ) -> None:
        """Receives some real and some synthetic rows of each class, on one scale."""

    def outcome(
        self, settings: Mapping[str, Any], kind: str, uar: float, classes: Sequence[str], confusion: np.ndarray
    ) -> None:
        """Receives the score of a finished classifier of some kind, with the settings of the rows' sampler."""


@dataclass(frozen=True)
class TrainingRun:
    """One piece of training, with its checkpoint, its monitor and the store for its parts."""

    store: Store = field(default_factory=Store)
    monitor: Monitor = field(default_factory=Monitor)
    checkpoint: Checkpoint = field(default_factory=Checkpoint)

    def stored(self, key: str, make: Callable[[TrainingRun], Arrays]) -> Arrays:
        """Returns the stored result, or else makes it in a run of its own."""
        monitor = self.monitor.within(key.rpartition("-")[0])
        return self.store.get_or_make(key, lambda checkpoint: make(TrainingRun(self.store, monitor, checkpoint)))
