"""What a set of trials needs of this machine: workers, memory, disk and time."""

import time
from collections.abc import Sequence
from pathlib import Path

import joblib
import numpy as np

from experiments.cli.tensorflow_start import load_tensorflow
from ser_gan.errors import InputError
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime import flops
from ser_gan.runtime.files import check_room
from ser_gan.runtime.memory import FreeMemory
from ser_gan.settings import GanSettings

GB = 1e9
WORKER_BYTES = 1.2 * GB  # Python with TensorFlow and its traced steps
TENSORFLOW_MAPPED_BYTES = 1.3 * GB  # its libraries and thread stacks, which count only under `ulimit -v`
LOG_BYTES = 2e6  # of one trial
LARGE_MODEL = 20e6  # weights; such a model keeps several cores busy by itself
CORES_PER_LARGE_MODEL = 4
PROBE_STEPS = 20


def _weights(trial: Trial) -> int:
    return trial.sampler.weight_count(trial.fold.train) if trial.sampler else 0


def memory_needed(trial: Trial) -> float:
    """The rows as sent, read and scaled, and each weight with its gradient, Adam's state and a checkpoint."""
    fold = trial.fold
    rows = 3 * (len(fold.train) + len(fold.test) + len(fold.source)) + trial.synthetic_count
    return WORKER_BYTES + 4 * rows * len(fold.train.feature_names) + 28 * _weights(trial)


def choose_jobs(trials: Sequence[Trial], asked: int | None, memory: FreeMemory) -> int:
    needed, free = max(map(memory_needed, trials)), memory.shared
    remedy = "Use a smaller source, fewer classes or smaller networks."
    memory.check(f"Training on {trials[0].fold.train.name}", needed, remedy, TENSORFLOW_MAPPED_BYTES)
    cores = joblib.cpu_count() // (CORES_PER_LARGE_MODEL if max(map(_weights, trials)) > LARGE_MODEL else 1)
    jobs = min(len(trials), asked or max(1, min(cores, int(free // needed))))
    if jobs * needed > free:
        raise InputError(
            f"{jobs} workers need about {jobs * needed / GB:.1f} GB of memory, and {free / GB:.1f} GB are free. "
            "Lower --jobs."
        )
    return jobs


def check_disk(trials: Sequence[Trial], jobs: int, out_dir: Path) -> None:
    """Stored generators for each trial, and two checkpoints for each worker while one replaces the other."""
    weights = [_weights(trial) for trial in trials]
    check_room(out_dir, 4 * sum(weights) + 24 * jobs * max(weights) + LOG_BYTES * len(trials))


def threads_per_job(jobs: int) -> int:
    return max(1, joblib.cpu_count() // jobs)


def work_per_second(settings: GanSettings, width: int, jobs: int) -> float:
    """Times real pre-training steps, which are most of a long run, and scales by the number of workers."""
    load_tensorflow(threads_per_job(jobs))
    from ser_gan.models.cyclegan import Pretraining, graph_settings

    random = np.random.default_rng(0)
    model = Pretraining.reused(graph_settings(settings.for_pretraining()), width)
    model.generators.initialise(random, np.zeros(width, np.float32))
    batches = random.random((2, settings.batch_size, width), np.float32)
    model.run_step(0, *batches)
    start = time.perf_counter()
    for step in range(PROBE_STEPS):
        model.run_step(step, *batches)
    rate = PROBE_STEPS * flops.pretrain_step(settings, width) / (time.perf_counter() - start)
    return rate * min(jobs, joblib.cpu_count())


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} seconds"
