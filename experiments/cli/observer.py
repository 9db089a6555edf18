"""Shows training on the terminal and in TensorBoard, from any number of processes and machines."""

import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from data_prep.cli.console import Progress
from experiments.cli.provenance import short_name
from experiments.cli.tensorflow_start import load_tensorflow
from ser_gan.evaluation import costs
from ser_gan.evaluation.pools import Pool
from ser_gan.evaluation.runner import Monitoring, Observer, Plans
from ser_gan.runtime.training_run import Monitor
from ser_gan.settings import GanSettings
from ser_gan.tables.folds import VALIDATION_MARK

REFRESH_SECONDS = 0.5
PROBE_STEPS = 20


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


@contextmanager
def progress_files(plans: list[Mapping[str, float]], folder: Path) -> Iterator[list[ProgressFile]]:
    """Yields a file for each trial, and shows them all as one progress bar."""
    folder.mkdir(parents=True, exist_ok=True)
    planned, stop = costs.total_work(plans), threading.Event()
    with (
        TemporaryDirectory(prefix=".progress-", dir=folder, ignore_cleanup_errors=True) as scratch,
        Progress("Training") as progress,
    ):
        files = [ProgressFile(Path(scratch, str(number)), plan) for number, plan in enumerate(plans)]

        def follow() -> None:
            progress(0, planned + 1)  # which is above 0 even where nothing needs training
            while not stop.is_set():
                stop.wait(REFRESH_SECONDS)
                worked, reused = sum((file.read() for file in files), np.zeros(2))
                progress(worked + reused + 1, planned + 1, reused + 1)

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield files
        finally:
            stop.set()
            follower.join()


@dataclass(frozen=True)
class _Unlogged(Monitor):
    """Reports progress alone."""

    progress: ProgressFile
    title: str = "trial"

    def within(self, name: str) -> Monitor:
        return replace(self, title=name.rpartition("-")[0])

    def advance(self, share: float, reused: bool = False) -> None:
        self.progress.advance(self.title, share, reused)


@contextmanager
def _monitoring(logs: Path, progress: ProgressFile, networks: bool, threads: int) -> Iterator[Monitor]:
    if networks:
        load_tensorflow(threads)
        from experiments.reporting.board import Board

    # The pictures of validation folds would cost more than their training, and bury the runs that matter.
    yield Board(logs, progress.advance) if networks and VALIDATION_MARK not in logs.name else _Unlogged(progress)
    progress.advance("", 1, reused=False)


@dataclass(frozen=True)
class ConsoleObserver(Observer):
    """Prints what a batch needs, shows its progress, and logs it under `out_dir`."""

    out_dir: Path
    timed: GanSettings | None = None  # where set, a measured estimate of the time is printed first
    networks: bool = True  # without any there is nothing to log, and TensorFlow is not loaded
    offers_short: bool = False  # whether the estimate is also given for that preset

    @contextmanager
    def watching(self, plans: Plans, pool: Pool) -> Iterator[list[Monitoring]]:
        print(f"Training: about {pool.memory / 1e9:.1f} GB of memory, with {pool.jobs} at a time", file=sys.stderr)
        if self.timed:
            rate = pool.speed(partial(_work_per_second, self.timed, len(next(iter(plans)).fold.train.feature_names)))
            seconds = costs.total_work(plans.values()) / rate
            lines = [
                f"Training will take about {_duration(seconds)} at the speed just measured. It resumes if stopped."
            ]
            if self.offers_short and (short := costs.work_when_short(plans) / rate) < seconds:
                lines.append(f"--preset=short trains the same networks in about {_duration(short)}.")
            print(*lines, flush=True)
        logs = [self.out_dir / "tensorboard" / short_name(trial.fold.train) / trial.fold.name for trial in plans]
        with progress_files(list(plans.values()), self.out_dir / "store") as files:
            yield [partial(_monitoring, *pair, self.networks) for pair in zip(logs, files, strict=True)]


def _work_per_second(settings: GanSettings, width: int, threads: int) -> float:
    """Times real pre-training steps, which are most of a long run."""
    load_tensorflow(threads)
    from ser_gan.models.cyclegan import Pretraining, graph_settings

    random = np.random.default_rng(0)
    model = Pretraining.reused(graph_settings(settings.for_pretraining()), width)
    model.generators.initialise(random, np.zeros(width, np.float32))
    batches = random.random((2, settings.batch_size, width), np.float32)
    model.run_step(0, *batches)
    start = time.perf_counter()
    for step in range(PROBE_STEPS):
        model.run_step(step, *batches)
    return PROBE_STEPS * costs.pretrain_step(settings, width) / (time.perf_counter() - start)


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} seconds"
