"""Where training keeps its results and reports its progress. The defaults keep and report nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import Checkpoint, Store


class Monitor:
    """Receives what happens during training. Nothing that it is told flows back."""

    keeps_logs = False  # if not, what is measured only for the logs is skipped

    def within(self, name: str) -> Monitor:
        """Returns the monitor of a named part of this work."""
        return self

    def advance(self, share: float, reused: bool = False) -> None:
        """Receives the share of this work that was just done, or found in a checkpoint."""

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        """Receives the losses and other measures of a step."""

    def samples(
        self, step: int, last: bool, classes: Sequence[str], real: list[np.ndarray], fake: list[np.ndarray]
    ) -> None:
        """Receives some real and some synthetic rows of each class, on one scale."""

    def outcome(self, settings: Mapping[str, Any], uar: float, classes: Sequence[str], confusion: np.ndarray) -> None:
        """Receives a finished classifier's score."""


@dataclass(frozen=True)
class TrainingRun:
    """One piece of training, with its checkpoint, its monitor and the store for its parts."""

    store: Store = field(default_factory=Store)
    monitor: Monitor = field(default_factory=Monitor)
    checkpoint: Checkpoint = field(default_factory=Checkpoint)

    def within(self, key: str) -> TrainingRun:
        """Returns the run that logs under a short form of a store key."""
        title, _, digest = key.rpartition("-")
        return replace(self, monitor=self.monitor.within(f"{title}-{digest[:6]}"))

    def stored(self, key: str, make: Callable[[TrainingRun], Arrays]) -> Arrays:
        """Returns the stored result, or else makes it in a run of its own."""
        return self.store.get_or_make(key, lambda checkpoint: make(replace(self.within(key), checkpoint=checkpoint)))
