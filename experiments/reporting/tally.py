"""The monitor of work that is counted for the progress bar, and not logged."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from ser_gan.runtime.training_run import Monitor


@dataclass(frozen=True)
class Tally(Monitor):
    count: Callable[[str, float, bool], None]  # takes a title, and then what `advance` does
    title: str = "trial"

    def within(self, title: str) -> Self:
        return replace(self, title=title)

    def unlogged(self) -> Monitor:
        return Tally(self.count, self.title)

    def advance(self, share: float, reused: bool = False) -> None:
        self.count(self.title, share, reused)
