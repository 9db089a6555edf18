"""Shows training on the terminal and in TensorBoard, from any number of processes and machines."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from experiments.cli import log_names
from experiments.cli.meter import Meter, ProgressFile
from experiments.cli.tensorflow_start import load_tensorflow
from experiments.reporting import plain_names
from experiments.reporting.tally import Tally
from ser_gan.evaluation import costs
from ser_gan.evaluation.pools import Pool
from ser_gan.evaluation.runner import Monitoring, Observer, Plans
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.training_run import Monitor
from ser_gan.settings import GanSettings
from ser_gan.tables.folds import WHOLE_CORPUS

PROBE_STEPS = 20
NOTABLY_MORE_MEMORY = 1.25


@contextmanager
def _monitoring(
    progress: ProgressFile, networks: bool, logs: Path | None, tested_on: str, threads: int
) -> Iterator[Monitor]:
    if networks:
        load_tensorflow(threads)
    if logs:
        from experiments.reporting.board import Board, Log

    yield Board(progress.advance, log=Log(logs), tested_on=tested_on) if logs else Tally(progress.advance)
    progress.advance("", 1, reused=False)


@dataclass
class ConsoleObserver(Observer):
    """Prints what a command needs, shows its progress, and logs it under `out_dir`."""

    meter: Meter
    out_dir: Path
    command: str  # which names its logs
    timed: GanSettings | None = None  # where set, a measured estimate of the time is printed first
    networks: bool = True  # without any there is nothing to log, and TensorFlow is not loaded
    offers_short: bool = False  # whether the estimate is also given for that preset
    _memory: float = 0.0  # the most that was announced

    @contextmanager
    def watching(self, plans: Plans, later: Plans, pool: Pool) -> Iterator[list[Monitoring]]:
        if self.timed and not self._memory:
            self._estimate(self.timed, {**plans, **later}, pool)
        if pool.memory > NOTABLY_MORE_MEMORY * self._memory:
            self._memory = pool.memory
            self.meter.progress.say(f"about {pool.memory / 1e9:.1f} GB of memory, with {pool.jobs} at a time")
        with self.meter.following([*plans.values()], costs.total_work(later.values()), self.out_dir / "store") as files:
            yield [self._monitoring(*pair) for pair in zip(plans, files, strict=True)]

    def _monitoring(self, trial: Trial, file: ProgressFile) -> Monitoring:
        logs = log_names.run_folder(self.out_dir / "tensorboard", self.command, trial) if self.networks else None
        tested_on = plain_names.corpus(trial.fold.test.name) if trial.fold.name == WHOLE_CORPUS else ""
        return partial(_monitoring, file, self.networks, logs, tested_on)

    def _estimate(self, settings: GanSettings, plans: Plans, pool: Pool) -> None:
        rate = pool.speed(partial(_work_per_second, settings, len(next(iter(plans)).fold.train.feature_names)))
        seconds = costs.total_work(plans.values()) / rate
        lines = [f"Training will take about {_duration(seconds)} at the speed just measured. It resumes if stopped."]
        if self.offers_short and (short := costs.work_when_short(plans) / rate) < seconds:
            lines.append(f"--preset=short trains the same networks in about {_duration(short)}.")
        with self.meter.progress.aside():
            print(*lines, flush=True)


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
