"""Where trials run: in this process, in its threads or in worker processes. `cluster.py` has the other kind of pool."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import Protocol

import joblib
from threadpoolctl import threadpool_limits

from ser_gan.errors import InputError
from ser_gan.runtime.workers import worker_pool

type Task[Result] = Callable[[int], Result]  # is called in a worker, with the number of threads that it may use there


class Pool(Protocol):
    """Runs tasks, so many at a time."""

    @property
    def jobs(self) -> int: ...

    @property
    def memory(self) -> float:
        """The bytes that all its workers are expected to take."""

    def speed(self, probe: Task[float]) -> float:
        """Returns the sum of the speeds that `probe` measures on its workers."""

    def run[Result](self, tasks: Sequence[Task[Result]]) -> list[Result]: ...


@dataclass(frozen=True)
class LocalPool:
    """Shares this machine's cores between its jobs."""

    jobs: int
    memory: float
    networks: bool

    @property
    def _threads(self) -> int:
        return max(1, joblib.cpu_count() // self.jobs)

    def speed(self, probe: Task[float]) -> float:
        return probe(self._threads) * min(self.jobs, joblib.cpu_count())

    def run[Result](self, tasks: Sequence[Task[Result]]) -> list[Result]:
        # Without networks the work is in BLAS, which threads share as well as processes, with no start-up.
        pool = worker_pool(self.jobs) if self.networks else joblib.Parallel(self.jobs, "threading", batch_size=1)
        try:
            with threadpool_limits(None if self.networks else 1):
                return pool(joblib.delayed(task)(self._threads) for task in tasks)
        except BrokenExecutor:
            raise InputError("A worker was killed, perhaps for lack of memory. Repeat with fewer --jobs.") from None
