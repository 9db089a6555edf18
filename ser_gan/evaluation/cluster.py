"""Runs trials on a Dask cluster, whose workers see the store's folder."""

import math
import socket
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import joblib
from dask.distributed import Client, KilledWorker

from ser_gan.errors import InputError
from ser_gan.evaluation.pools import Task
from ser_gan.runtime.memory import FreeMemory
from ser_gan.runtime.parcels import Packer, unpacked

CLUSTER_SECONDS = 20


class Worker(NamedTuple):
    """Holds what a worker says of itself and of its machine."""

    host: str
    slots: int
    memory: float  # what its machine has left, with what it holds itself
    own_limit: float
    sees_folder: bool


def _asked(folder: Path, dask_worker: Any) -> Worker:
    free, limit = FreeMemory.now(), dask_worker.memory_manager.memory_limit or math.inf
    facts = dask_worker.state.nthreads, free.shared + free.in_use, limit, folder.exists()
    return Worker(socket.gethostname(), *facts)


def _with_own_threads[Result](task: Task[Result] | bytes, slots_by_host: Counter[str]) -> Result:
    """A machine that joins later counts as full."""
    threads = joblib.cpu_count() // (slots_by_host[socket.gethostname()] or math.inf)
    return (unpacked(task) if isinstance(task, bytes) else task)(max(1, int(threads)))


@dataclass(frozen=True)
class ClusterPool:
    """Sends each large array once, as a file in `folder`, which a worker's death cannot lose."""

    client: Client
    folder: Path
    slots_by_host: Counter[str]
    most_jobs: int
    bytes_per_job: float

    @property
    def jobs(self) -> int:
        return min(self.most_jobs, self.slots_by_host.total())

    @property
    def memory(self) -> float:
        return self.jobs * self.bytes_per_job

    def speed(self, probe: Task[float]) -> float:
        speeds = self.client.run(_with_own_threads, probe, self.slots_by_host).values()
        return self.jobs * sum(speeds) / len(speeds)

    def run[Result](self, tasks: Sequence[Task[Result]]) -> list[Result]:
        packer = Packer(self.folder)
        sent = [joblib.delayed(_with_own_threads)(packer.packed(task), self.slots_by_host) for task in tasks]
        try:
            with joblib.parallel_config(backend="dask"):
                return joblib.Parallel(max(2, self.most_jobs), batch_size=1, pre_dispatch=self.most_jobs)(sent)
        except KilledWorker:
            raise InputError("One job killed several workers in turn, perhaps for lack of memory.") from None


@contextmanager
def cluster_pool(address: str, store_folder: Path, most_jobs: int, bytes_per_job: float) -> Iterator[ClusterPool]:
    """Asks the workers what they have, and refuses those that cannot do the work."""
    store_folder.mkdir(parents=True, exist_ok=True)
    with (
        Client(address, timeout=CLUSTER_SECONDS) as client,
        TemporaryDirectory(prefix=".tables-", dir=store_folder, ignore_cleanup_errors=True) as scratch,
    ):
        try:
            client.wait_for_workers(1, CLUSTER_SECONDS)
        except TimeoutError:
            raise InputError(f"{address}: has no worker.") from None
        workers: list[Worker] = [*client.run(_asked, folder := Path(scratch).absolute()).values()]
        slots = Counter(worker.host for worker in workers for _ in range(worker.slots))
        for worker in workers:
            if not worker.sees_folder:
                raise InputError(f"{worker.host}: does not see {store_folder}. Choose an --out_dir that workers share.")
            for jobs, free in ((slots[worker.host], worker.memory), (worker.slots, worker.own_limit)):
                remedy = "Start fewer workers there, with more memory each."
                FreeMemory(free, math.inf).check(worker.host, min(jobs, most_jobs) * bytes_per_job, remedy)
        yield ClusterPool(client, folder, slots, most_jobs, bytes_per_job)
