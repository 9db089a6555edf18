"""Runs TensorFlow inside another program, whose settings must neither change our results nor be changed by us."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import tensorflow as tf
from tensorflow.python.eager import context  # no public call sets the graph optimiser for one function

from ser_gan.errors import InputError

FORKED_WITHOUT_EXEC = 0x40  # among the flags in /proc/self/stat
_first_process: int | None = None


def check_tensorflow_can_run() -> None:
    """Refuses a forked child of a process that ran TensorFlow: it would wait for threads that it does not have."""
    global _first_process
    if _first_process is None and not _has_lost_its_threads():
        _first_process = os.getpid()
    if _first_process != os.getpid():
        raise InputError(
            "TensorFlow cannot run in a forked child of a process that has used it. "
            'Start the child with multiprocessing.get_context("spawn").'
        )


def _has_lost_its_threads() -> bool:
    """Whether TensorFlow was started before this process was forked. Only Linux tells."""
    process = Path("/proc/self")
    if not context.context()._initialized or not process.exists():
        return False
    for name in process.glob("task/*/comm"):
        with suppress(OSError):  # the thread has just ended
            if name.read_bytes().startswith(b"tf_"):
                return False
    flags = int((process / "stat").read_bytes().rpartition(b")")[2].split()[6])
    return bool(flags & FORKED_WITHOUT_EXEC)


def repeatable_options() -> context.FunctionCallOptions:
    """The program's options for a traced function, without the rewrites that would change its digits.

    TensorFlow adds three or more tensors in an order that depends on thread timing, so two runs would drift
    apart. We add in pairs, which the arithmetic optimiser would merge again.
    """
    config = tf.compat.v1.ConfigProto.FromString(context.context().function_call_options.config_proto_serialized)
    optimiser_is_off = config.graph_options.rewrite_options.disable_meta_optimizer
    config.ClearField("graph_options")
    rewrites = config.graph_options.rewrite_options
    rewrites.arithmetic_optimization, rewrites.disable_meta_optimizer = rewrites.OFF, optimiser_is_off
    return context.FunctionCallOptions(config_proto=config)


@contextmanager
def calling_with(options: context.FunctionCallOptions) -> Iterator[None]:
    """Applies `options` to the traced functions that this thread calls during the block."""
    runtime = context.context()
    before, runtime.function_call_options = runtime.function_call_options, options
    try:
        yield
    finally:
        runtime.function_call_options = before
