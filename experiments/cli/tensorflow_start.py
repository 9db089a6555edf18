"""Starts TensorFlow in this process, quietly and with threads that make results repeatable."""

import os
import sys
from pathlib import Path
from typing import Any


def import_quietly() -> Any:
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Some start-up lines come from C++ before it reads the log level.
    terminal = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import tensorflow as tf

            tf.config.list_physical_devices()
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
    tf.get_logger().setLevel("ERROR")
    return tf


def load_tensorflow(threads: int) -> None:
    """Each operation runs on one thread, and up to `threads` operations run at once.

    At these batch sizes that is faster than splitting each operation, and no sum's order depends on the
    number of threads.
    """
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # workers share a GPU
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    os.environ["TF_NUM_INTEROP_THREADS"] = str(threads)
    # The graph optimiser takes a second for each model, and finds nothing to improve in our steps.
    import_quietly().config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
