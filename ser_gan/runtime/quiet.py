"""Imports TensorFlow without its start-up lines, where the program has asked for no logs."""

import gc
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any


def import_tensorflow() -> Any:
    """Returns the module. C++ writes some lines before it reads TF_CPP_MIN_LOG_LEVEL, so stderr is closed to them."""
    with ExitStack() as restoring:
        if gc.isenabled():  # the import makes many objects and no garbage
            gc.disable()
            restoring.callback(gc.enable)
        if os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "3":
            restoring.callback(os.close, terminal := os.dup(2))
            restoring.callback(os.dup2, terminal, 2)
            os.dup2(restoring.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        import tensorflow as tf

        tf.config.list_physical_devices()
    return tf
