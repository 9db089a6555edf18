"""Progress across processes and machines: each trial keeps two numbers in a file of the shared folder."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from data_prep.cli.console import Progress

REFRESH_SECONDS = 0.5


class Tally:
    """The work done and the work reused by one trial, up to what was planned for it."""

    def __init__(self, path: Path, planned: float) -> None:
        self._path, self._planned = path, planned
        self._counts, self._next_write = np.zeros(2), 0.0
        self._write("wb")

    def advance(self, work: float, reused: bool) -> None:
        self._counts[int(reused)] += min(work, self._planned - self._counts.sum())
        if reused or time.monotonic() >= self._next_write:
            self._next_write = time.monotonic() + REFRESH_SECONDS
            self._write("r+b")

    def _write(self, mode: str) -> None:
        try:
            with self._path.open(mode) as file:
                file.write(self._counts.tobytes())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path.parents[1])) from None

    def finish(self) -> None:
        self.advance(self._planned, reused=True)

    def read(self) -> np.ndarray:
        return np.fromfile(self._path)


@contextmanager
def tallied(planned: Sequence[float], folder: Path) -> Iterator[list[Tally]]:
    """One tally for each trial, all shown as one progress bar."""
    folder.mkdir(parents=True, exist_ok=True)
    total, stop = sum(planned) or 1.0, threading.Event()
    with (
        TemporaryDirectory(prefix=".progress-", dir=folder, ignore_cleanup_errors=True) as scratch,
        Progress("Training", total) as progress,
    ):
        progress.skip(total - sum(planned))  # where nothing needs training, all is done
        tallies = [Tally(Path(scratch, str(number)), work) for number, work in enumerate(planned)]

        def follow() -> None:
            shown, stopped = np.zeros(2), False
            while not stopped:
                stopped = stop.wait(REFRESH_SECONDS)
                counts = sum((tally.read() for tally in tallies), np.zeros(2))
                progress.skip(counts[1] - shown[1])
                progress.advance(counts[0] - shown[0])
                shown = counts

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield tallies
        finally:
            stop.set()
            follower.join()
