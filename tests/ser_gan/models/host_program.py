"""A program that uses TensorFlow, forks, and then uses us. It prints what happened, as JSON."""

import json
import multiprocessing
import os
import random
import warnings
from dataclasses import replace
from io import BytesIO

import imblearn  # noqa: F401  What other libraries change on import is not ours.
import matplotlib
import matplotlib.figure
import numpy as np
import sklearn.decomposition  # noqa: F401
import tensorflow as tf
from keras.src.backend.common.global_state import get_global_attribute
from tensorflow.python.eager import context

SECONDS_UNTIL_HUNG = 120


def fitted():
    from ser_gan import CycleGANSampler
    from tests import made_up

    target, settings = made_up.target(("a", "b")), replace(made_up.GAN, epochs=2, generator_updates=1, lambda_cls=0)
    return CycleGANSampler(made_up.source(), preset=settings, random_state=0).fit(target.features, target.labels)


def in_a_forked_child(job):
    def report():
        try:
            job()
            sender.send("finished")
        except Exception as error:
            sender.send(f"{type(error).__name__}: {error}")

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=report)
    child.start()
    outcome = receiver.recv() if receiver.poll(SECONDS_UNTIL_HUNG) else "hung"
    child.kill()
    return outcome


def settings():
    return {
        "environment": dict(os.environ),
        "optimiser": tf.config.optimizer.get_experimental_options(),
        "function options": context.context().function_call_options.as_attrs(),
        "matplotlib": repr(matplotlib.rcParams),
        "warnings": list(warnings.filters),
        "random": random.getstate(),
        "numpy": np.random.get_state()[1].tolist() + list(np.random.get_state()[2:]),
        "tensorflow": (tf.random.get_global_generator().state.numpy().tolist(), context.context()._rng.getstate()),
        "keras": [get_global_attribute(name) for name in ("dtype_policy", "global_seed_generator")],
    }


if __name__ == "__main__":
    forks = {"before TensorFlow ran": in_a_forked_child(fitted)}
    tf.random.set_seed(1)
    tf.function(tf.square)(2.0)
    forks["after the program ran it"] = in_a_forked_child(fitted)

    before = settings()
    sampler = fitted()
    list(sampler.sample())
    from experiments.reporting import plots

    plots.save(plots.confusions({"$a^$": np.eye(2)}, ["$x^$", "y"]), BytesIO(), format="png")
    changed = [name for name, value in settings().items() if value != before[name]]

    forks["training after us"] = in_a_forked_child(fitted)
    forks["sampling after us"] = in_a_forked_child(lambda: list(sampler.sample()))
    print(json.dumps({"forks": forks, "changed": changed}))
