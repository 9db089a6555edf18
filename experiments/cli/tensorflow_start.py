"""Starts TensorFlow in this process, quietly and with threads that make results repeatable."""

import os
import sys

from data_prep.cli.console import set_environment
from ser_gan.runtime.quiet import import_tensorflow


def load_tensorflow(threads: int) -> None:
    """Each operation runs on one thread, and up to `threads` operations run at once.

    At these batch sizes that is faster than splitting each operation, and no sum's order depends on the
    number of threads.
    """
    if "tensorflow" in sys.modules:
        return
    set_environment()  # a cluster's worker was not started by a command
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    os.environ["TF_NUM_INTEROP_THREADS"] = str(threads)
    tf = import_tensorflow()
    tf.get_logger().setLevel("ERROR")
    if tf.config.list_physical_devices("GPU"):  # whose cross-entropy and bias gradients add in any order
        tf.config.experimental.enable_op_determinism()
    # The graph optimiser takes a second for each model, and finds nothing to improve in our steps.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
