"""Sums the work of any number of processes and machines, over all of a command's batches, into one progress bar."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from data_prep.cli.progress import Progress
from ser_gan.evaluation import costs

REFRESH_SECONDS = 0.5


class ProgressFile:
    """Keeps the work that one trial has done and has reused, up to what was planned, in a file of the shared folder."""

    def __init__(self, path: Path, plan: Mapping[str, float]) -> None:
        self._path, self._plan, self._counts, self._next_write = path, plan, np.zeros(2), 0.0
        self._write("wb")

    def advance(self, title: str, share: float, reused: bool) -> None:
        """Counts a share of a step whose key starts with `title`. The title "" stands for all that is left."""
        alike = [work for key, work in self._plan.items() if key.rpartition("-")[0] == title]
        left = sum(self._plan.values()) - self._counts.sum()
        self._counts[int(reused)] += min(left, share * sum(alike) / max(1, len(alike))) if title else left
        if reused or not title or time.monotonic() >= self._next_write:
            self._next_write = time.monotonic() + REFRESH_SECONDS
            self._write("r+b")

    def _write(self, mode: str) -> None:
        try:
            with self._path.open(mode) as file:
                file.write(self._counts.tobytes())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path.parents[1])) from None

    def read(self) -> np.ndarray:
        return np.fromfile(self._path)


class Meter:
    """`closing` is the work that follows all training, such as making rows."""

    def __init__(self, progress: Progress, closing: float = 0.0) -> None:
        self.progress, self._closing = progress, closing
        self._counts = np.array([0.0, 1.0])  # done and reused. The total is above 0 even where nothing needs training.

    def _show(self, counts: np.ndarray, left: float) -> None:
        self.progress(counts.sum(), counts.sum() + left, counts[1])

    @contextmanager
    def following(self, plans: list[Mapping[str, float]], later: float, folder: Path) -> Iterator[list[ProgressFile]]:
        """Yields a file for each trial of a batch. `later` is the work that is expected of further batches."""
        folder.mkdir(parents=True, exist_ok=True)
        earlier, stop = self._counts, threading.Event()
        total = earlier.sum() + costs.total_work(plans) + later + self._closing
        with TemporaryDirectory(prefix=".progress-", dir=folder, ignore_cleanup_errors=True) as scratch:
            files = [ProgressFile(Path(scratch, str(number)), plan) for number, plan in enumerate(plans)]

            def follow() -> None:
                while True:
                    is_last = stop.wait(REFRESH_SECONDS)
                    self._counts = sum((file.read() for file in files), earlier)
                    self._show(self._counts, total - self._counts.sum())
                    if is_last:
                        return

            follower = threading.Thread(target=follow, daemon=True)
            follower.start()
            try:
                yield files
            finally:
                stop.set()
                follower.join()

    def closing(self, description: str, share: float = 0.0) -> None:
        """Shows that the training is over, and this share of what follows it."""
        self.progress.doing = description
        self._show(self._counts + np.array([share * self._closing, 0]), (1 - share) * self._closing)
