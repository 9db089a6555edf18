"""What a set of trials needs of this machine: workers, memory and disk."""

from collections.abc import Sequence
from pathlib import Path

import joblib

from ser_gan.errors import InputError
from ser_gan.evaluation.costs import weight_count
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.files import check_room
from ser_gan.runtime.memory import FreeMemory

GB = 1e9
WORKER_BYTES = 1.5 * GB  # Python with TensorFlow and its traced steps
THREAD_BYTES = 0.05 * GB  # of a worker without networks, which shares this process
TENSORFLOW_MAPPED_BYTES = 1.3 * GB  # its libraries and thread stacks, which count only under `ulimit -v`
LOG_BYTES = 2e6  # of one trial
LARGE_MODEL = 20e6  # weights; such a model keeps several cores busy by itself
CORES_PER_LARGE_MODEL = 4


def memory_needed(trials: Sequence[Trial], networks: bool) -> float:
    """Returns a worker's bytes for the largest trial.

    They are the rows as sent, read and scaled, and each weight with its gradient, Adam's state and a checkpoint.
    """

    def own(trial: Trial) -> int:
        fold = trial.fold
        real = len(fold.train) + len(fold.test)
        rows = 3 * (real + len(fold.source)) + trial.synthetic_count if networks else 7 * real
        return 4 * rows * len(fold.train.feature_names) + 28 * weight_count(trial)

    return (WORKER_BYTES if networks else THREAD_BYTES) + max(map(own, trials))


def choose_jobs(trials: Sequence[Trial], asked: int | None, memory: FreeMemory, networks: bool = True) -> int:
    """Returns the number of workers, and refuses trials that cannot fit in memory."""
    needed, free = memory_needed(trials, networks), memory.shared
    remedy = "Use a smaller source, fewer classes or smaller networks."
    memory.check(f"Training on {trials[0].fold.train.name}", needed, remedy, TENSORFLOW_MAPPED_BYTES * networks)
    cores = joblib.cpu_count() // (CORES_PER_LARGE_MODEL if max(map(weight_count, trials)) > LARGE_MODEL else 1)
    jobs = min(len(trials), asked or max(1, min(cores, int(free // needed))))
    if jobs * needed > free:
        raise InputError(
            f"{jobs} workers need about {jobs * needed / GB:.1f} GB of memory, and {free / GB:.1f} GB are free. "
            "Lower --jobs."
        )
    return jobs


def check_disk(trials: Sequence[Trial], jobs: int, out_dir: Path) -> None:
    """Refuses a disk without room for each trial's generators, and for two checkpoints of each worker."""
    weights = [weight_count(trial) for trial in trials]
    check_room(out_dir, 4 * sum(weights) + 24 * jobs * max(weights) + LOG_BYTES * len(trials))
