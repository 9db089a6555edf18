"""Worker processes that leave Ctrl-C to their parent, and never outlive it."""

import os
import signal
import threading
import time
import warnings

import joblib


def worker_pool(jobs: int) -> joblib.Parallel:
    """With one job, the work stays in this process."""
    # joblib replaces a worker that has grown, as each does by loading a model. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    return joblib.Parallel(jobs, batch_size=1, max_nbytes=None, initializer=_follow_parent, initargs=(os.getpid(),))


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
