"""Programs that import us keep their settings, and their settings do not change our rows."""

import gc
import importlib
import json
import os
import subprocess
import sys
import weakref
from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.eager import context

from ser_gan import ConditionalGANSampler, CycleGANSampler, models
from ser_gan.classifiers import NeuralNet
from ser_gan.classifiers.base import TrainingSet
from ser_gan.errors import InputError
from ser_gan.models.classifier import EmotionClassifiers
from ser_gan.models.networks import Perceptron
from ser_gan.models.training import Trainable
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.training_run import TrainingRun
from tests import made_up
from tests.experiments.conftest import ROOT

FREES_MODELS = True

TARGET = made_up.target(("a", "b"))
GAN = replace(made_up.GAN, epochs=3, pretrain_epochs=1, generator_updates=1, lambda_mean_std=1)


def python(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "KERAS_BACKEND"} | variables
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def outcome():
    done = python("-m", "tests.ser_gan.models.host_program")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_program_keeps_its_settings(outcome):
    assert outcome["changed"] == []


def test_a_child_forked_before_tensorflow_ran_trains(outcome):
    assert outcome["forks"]["before TensorFlow ran"] == "finished"


@pytest.mark.parametrize("when", ["after the program ran it", "training after us", "sampling after us"])
def test_a_child_forked_later_is_told_to_spawn(outcome, when):
    assert outcome["forks"][when].startswith("InputError") and '"spawn"' in outcome["forks"][when]


def test_a_backend_that_cannot_load_gets_one_line(tmp_path):
    (tmp_path / "keras.json").write_text('{"backend": "absent"}')
    last_line = python("-c", "import ser_gan.models.networks", KERAS_HOME=str(tmp_path)).stderr.splitlines()[-1]
    assert "InputError" in last_line and "absent" in last_line and "KERAS_BACKEND=tensorflow" in last_line


def test_another_backend_gets_one_line(monkeypatch):
    monkeypatch.setattr(keras.backend, "backend", lambda: "jax")
    with pytest.raises(InputError, match=r"backend jax\. .*KERAS_BACKEND=tensorflow"):
        importlib.reload(models)


def train_network():
    data = TrainingSet(TARGET.features / 50, TARGET.class_numbers(TARGET.classes), TARGET.speakers, 2)
    network = NeuralNet(replace(made_up.NETWORK, epochs=1), 1)
    return network.probabilities(network.train(data, 0, TrainingRun(), lambda predict: {}), data.rows)


def everything_computed():
    samplers = (
        CycleGANSampler(made_up.source(), preset=GAN, random_state=0),
        ConditionalGANSampler(preset=made_up.CGAN, autoencoder=replace(made_up.AAE, epochs=1), random_state=0),
    )
    return [list(sampler.learn(TARGET).sample(5)) for sampler in samplers], train_network()


@pytest.fixture(scope="module")
def by_default():
    return everything_computed()


@pytest.mark.parametrize(
    ("floatx", "policy", "eager"), [("float64", "float64", True), ("float16", "mixed_float16", False)]
)
def test_the_programs_settings_change_no_digit(floatx, policy, eager, by_default):
    try:
        keras.config.set_floatx(floatx)
        keras.config.set_dtype_policy(policy)
        tf.config.run_functions_eagerly(eager)
        np.testing.assert_equal(everything_computed(), by_default)
    finally:
        keras.config.set_floatx("float32")
        keras.config.set_dtype_policy("float32")
        tf.config.run_functions_eagerly(False)


class Adding(Trainable):
    def step(self, seed, a, b, c, d):
        return {"sum": tf.reduce_sum(((a + b) + c) + d)}


def test_our_sums_stay_in_pairs_and_the_programs_are_still_merged():
    def operations(call):
        context.enable_graph_collection()
        try:
            call(*np.ones((4, 3), np.float32))
            (graphs,) = context.export_run_metadata().function_graphs
        finally:
            context.disable_graph_collection()
        return {node.op for node in graphs.post_optimization_graph.node}

    assert "AddN" not in operations(lambda *terms: Adding().run_step(0, *terms))
    assert "AddN" in operations(tf.function(lambda *terms: Adding.step(None, 0, *terms), autograph=False))


@pytest.fixture
def built(monkeypatch):
    """Weak references to every weight that a network makes."""
    references, initialise = [], Perceptron.__init__

    def recording(network, *arguments, **options):
        initialise(network, *arguments, **options)
        references.extend(weakref.ref(weight.value) for weight in network.weights)

    monkeypatch.setattr(Perceptron, "__init__", recording)
    return references


def sample_a_cyclegan():
    list(CycleGANSampler(made_up.source(), preset=replace(GAN, generator_hidden=(5,))).learn(TARGET).sample())


@pytest.mark.parametrize("job", [sample_a_cyclegan, train_network])
def test_models_are_freed_without_waiting_for_the_collector(job, built):
    gc.disable()
    try:
        job()
        assert built and not any(reference() is not None for reference in built)
    finally:
        gc.enable()


def test_a_scope_keeps_the_three_shapes_last_used():
    def model(width):
        return EmotionClassifiers.reused((width, 2), 0.0, 1)

    with keeping_models(kept := {}):
        first, second = model(1), model(2)
    with keeping_models(kept), keeping_models():
        assert [model(width) is first for width in (3, 1, 4, 1)] == [False, True, False, True]
        assert model(2) is not second
    assert model(1) is not first
