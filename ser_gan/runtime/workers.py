"""Worker processes that leave Ctrl-C to their parent, and never outlive it."""

import atexit
import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterable
from multiprocessing import resource_tracker
from typing import Any

import joblib
from joblib.externals.loky import process_executor

LARGEST_GROWTH = 1e9  # bytes, beyond which a worker is replaced


class WorkerPool(joblib.Parallel):
    """Runs `joblib.delayed` tasks. Calling it returns all their results, in order."""

    def __call__(self, tasks: Iterable[Any]) -> list[Any]:
        return list(self.results(tasks))

    def results(self, tasks: Iterable[Any]) -> Generator[Any]:
        """Yields the results in order as they come. Closing it early kills the workers."""
        with warnings.catch_warnings(), self:
            # joblib replaces a worker that has grown much. No work is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs|.*adjusting the input task iterator")
            if self.n_jobs > 1:
                resource_tracker.ensure_running()  # now, as starting it unblocks Ctrl-C
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # workers inherit this as they start
            try:
                results = super().__call__(tasks)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
            yield from results


def worker_pool(jobs: int, **options: Any) -> WorkerPool:
    """Returns a pool with these further options of `joblib.Parallel`. With one job, the work stays in this process."""
    options |= {"batch_size": 1, "max_nbytes": None, "initializer": _follow_parent, "initargs": (os.getpid(),)}
    return WorkerPool(jobs, "loky", return_as="generator", **options)


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("PYTHONFAULTHANDLER", "")  # or joblib has a crashed worker print its stack
    # At joblib's own limit, which has no setting, each new kind of model would cost a start of TensorFlow.
    process_executor._MAX_MEMORY_LEAK_SIZE = LARGEST_GROWTH
    atexit.register(gc.freeze)  # so that it ends without a last, slow collection
    for kind in ("INTRAOP", "INTEROP"):  # the workers fill the cores
        os.environ.setdefault(f"TF_NUM_{kind}_THREADS", "1")
    threading.Thread(target=watch, daemon=True).start()
