"""A command's progress, on stderr: one bar on a terminal, and otherwise an occasional plain line."""

import sys
import time
from contextlib import AbstractContextManager, nullcontext
from typing import Self

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 15.0
SHARE_TO_JUDGE_BY, SECONDS_TO_JUDGE_BY = 0.05, 30.0  # either gives a time left
SMALL_SHARE = 0.02


class Progress:
    """Shows the share that is done and the time left. With no unit, the total means nothing to a reader."""

    def __init__(self, description: str, unit: str = "") -> None:
        self.doing = self._description = description  # the bar shows the first, which may change
        self._unit = unit
        self._started = self._shown = time.monotonic()
        self._at_first: float | None = None
        self._origin = self._latest = self._started, 0.0  # each is a time, and the work that was done by then
        self._share = 0.0
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._shown > self._started and error_type is None:
            self.say(f"done in {tqdm.format_interval(time.monotonic() - self._started)}")

    def __call__(self, done: float, total: float, reused: float = 0) -> None:
        """Shows how much is done. What is `reused`, or done at the first call, does not raise the rate."""
        if self._at_first is None:
            self._at_first = done
            if done:
                print(f"Going on from an earlier run: {done:,} of {total:,} {self._unit} are done.", file=sys.stderr)
            if sys.stderr.isatty():
                self._bar = tqdm(total=1, bar_format="{desc}|{bar}|{unit}", dynamic_ncols=True, miniters=0, leave=False)
        now, done = time.monotonic(), min(done, total)
        self._share = max(self._share, done / (total or 1))  # a total that was foreseen may grow
        status = f"{done:,.0f}/{total:,.0f} {self._unit}" if self._unit else f"{int(100 * self._share)}% done"
        if left := self._seconds_left(now, done - reused - self._at_first, total - done):
            status += f", {tqdm.format_interval(left)} left"
        if self._bar is not None:
            self._bar.desc, self._bar.unit = f"{self.doing} ", f" {status}"
            if not self._bar.update(self._share - self._bar.n) and not done:
                self._bar.refresh()
        if now - self._shown >= max(SECONDS_BETWEEN_LINES, (now - self._started) / 20):  # a day's log stays short
            self._shown = now
            if self._bar is None:
                self.say(status)

    def _seconds_left(self, now: float, worked: float, left: float) -> float | None:
        """Goes by the rate up to the latest step, and counts down from there."""
        if worked > self._latest[1]:
            if not self._latest[1] and worked < SMALL_SHARE * (worked + left):  # so the time until now was start-up
                self._origin = now, worked
            self._latest = now, worked
        seconds, timed = (last - first for first, last in zip(self._origin, self._latest, strict=True))
        if timed <= 0 or (timed < SHARE_TO_JUDGE_BY * (worked + left) and seconds < SECONDS_TO_JUDGE_BY):
            return None
        expected = left * seconds / timed
        return max(expected - (now - self._latest[0]), expected / 2)

    def say(self, status: str) -> None:
        """Prints a line above the bar."""
        with self.aside():
            print(f"{self._description}: {status}", file=sys.stderr, flush=True)

    def aside(self) -> AbstractContextManager[None]:
        """Takes the bar out of the way of what is printed meanwhile."""
        return nullcontext() if self._bar is None else tqdm.external_write_mode()
