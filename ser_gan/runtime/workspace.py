"""Where training keeps its results and reports its progress. The defaults keep and report nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.store import Slot, Store


class Monitor:
    """Receives what happens during training. Nothing that it is told flows back."""

    def within(self, name: str) -> "Monitor":
        """The monitor of a named part of this work."""
        return self

    def advance(self, work: float, reused: bool = False) -> None:
        """`work` is in the units of `ser_gan.runtime.flops`."""

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        pass

    def samples(
        self, step: int, last: bool, classes: Sequence[str], real: list[np.ndarray], fake: list[np.ndarray]
    ) -> None:
        """Some real and some synthetic rows of each class, on one scale."""

    def outcome(self, settings: Mapping[str, Any], uar: float, classes: Sequence[str], confusion: np.ndarray) -> None:
        """A finished classifier's score."""


@dataclass(frozen=True)
class Workspace:
    store: Store = field(default_factory=Store)
    monitor: Monitor = field(default_factory=Monitor)

    def for_key(self, key: str) -> "Workspace":
        """The workspace that logs under a short form of a store key."""
        name, _, digest = key.rpartition("-")
        return replace(self, monitor=self.monitor.within(f"{name}-{digest[:6]}"))

    def get_or_make(self, key: str, make: Callable[["Workspace", Slot], Arrays]) -> Arrays:
        """The stored result, or else `make(workspace, checkpoint)`."""
        return self.store.get_or_make(key, partial(make, self.for_key(key)))
