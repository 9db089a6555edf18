"""Our steps against the plain Keras ones, and which networks each update moves."""

from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

from experiments.benchmarking import plain_models
from ser_gan.models.classifier import EmotionClassifiers
from ser_gan.models.cyclegan import Batch, CycleGan, Pretraining
from ser_gan.models.networks import Perceptron
from ser_gan.models.sahu import AutoEncoder, ConditionalGan
from ser_gan.models.transfer import Transfer
from ser_gan.models.updates import Update
from ser_gan.presets import THESIS
from tests import made_up

NO_DROPOUT = replace(made_up.GAN, generator_dropout=0, discriminator_dropout=0, domain_dropout=0)


def transfer(settings, classes=("a", "b", "c")):
    return Transfer(settings, made_up.source(), made_up.target(classes), seed=0)


def in_keras_order(network):
    return [weight.numpy() for layer in zip(network.kernels, network.biases, strict=True) for weight in layer]


def copy_weights(twins):
    for ours, plain in twins:
        plain.set_weights(in_keras_order(ours))


def assert_same_weights(twins):
    for ours, plain in twins:
        for mine, theirs in zip(in_keras_order(ours), plain.get_weights(), strict=True):
            np.testing.assert_allclose(mine, theirs, atol=5e-6)


@pytest.mark.parametrize("residual", [False, True])
def test_iterations_equal_the_plain_ones(residual):
    settings = replace(NO_DROPOUT, residual=residual, lambda_mean_std=0)
    job = transfer(settings)
    model, inputs_at = job.initial_model(), job.inputs()
    plain = plain_models.PlainCycleGan(settings, made_up.WIDTH, 3)
    twins = [(model.classifier, plain.c)]
    for i, (generators, judges) in enumerate(zip(model.generators, model.discriminators, strict=True)):
        twins += [(generators.target, plain.g[i]), (generators.source, plain.f[i])]
        twins += [(judges.target, plain.d_target[i]), (judges.source, plain.d_source[i])]
    copy_weights(twins)
    for step in range(4):
        inputs = inputs_at(step)
        metrics = model.run_step(step, *inputs)
        judged, total = plain.iteration(*([*map(tf.constant, inputs[at::2])] for at in (3, 4)))
        assert sum(metrics[f"discriminator_loss/{i}"] for i in range(3)) == pytest.approx(float(judged), rel=1e-5)
        assert metrics["total_loss"] == pytest.approx(float(total), rel=1e-5)
    assert_same_weights(twins)
    assert (int(model.generator_optimiser.updates), int(model.discriminator_optimiser.updates)) == (8, 4)


def test_pretraining_equals_the_plain_one():
    settings = replace(NO_DROPOUT, residual=False)
    model, plain = Pretraining(settings, made_up.WIDTH), plain_models.PlainCycleGan(settings, made_up.WIDTH, 2)
    model.generators.initialise(np.random.default_rng(0), np.zeros(made_up.WIDTH))
    twins = [(model.generators.target, plain.g[0]), (model.generators.source, plain.f[0])]
    copy_weights(twins)
    for step, batch in enumerate(map(transfer(settings).batches("any", 0), range(3))):
        (loss,) = model.run_step(step, *batch).values()
        assert loss == pytest.approx(float(plain.pretrain_step(*batch)), rel=1e-5)
    assert_same_weights(twins)


def test_sahus_steps_equal_the_plain_ones():
    random, sizes = np.random.default_rng(0), (2, 16, made_up.WIDTH)
    aae_settings = replace(made_up.AAE, dropout=0, reconstruction_dropout=0, learning_rate=1e-3)
    cgan_settings = replace(made_up.CGAN, dropout=0)
    aae, plain_aae = (
        AutoEncoder(aae_settings, made_up.WIDTH, 2, 3),
        plain_models.PlainAutoEncoder(aae_settings, made_up.WIDTH, 3),
    )
    cgan, plain_cgan = (
        ConditionalGan(cgan_settings, sizes, 3),
        plain_models.PlainConditionalGan(cgan_settings, sizes, 3),
    )
    for ours, plain, parts in (
        (aae, plain_aae, ("encoder", "decoder", "discriminator")),
        (cgan, plain_cgan, ("generator", "discriminator")),
    ):
        ours.initialise(random)
        twins = [(getattr(ours, part), getattr(plain, part)) for part in parts]
        copy_weights(twins)
        for step in range(3):
            batch = [random.normal(size=(9, width)).astype(np.float32) for width in (made_up.WIDTH, 3, 2)]
            ours.run_step(step, *batch)
            plain.step(*batch)
        assert_same_weights(twins)


def test_each_classifier_repeat_equals_keras_training():
    random, sizes = np.random.default_rng(0), (5, 7, 3)
    model = EmotionClassifiers(sizes, 0.0, repeats=2)
    model.initialise(random)
    twins = [(network, plain_models.network(sizes, 0.0)) for network in model.networks]
    copy_weights(twins)
    rows, labels = random.normal(size=(2, 8, 5)).astype(np.float32), random.integers(3, size=(2, 8), dtype=np.int32)
    model.run_step(0, np.float32(0.01), rows, labels)
    for repeat, (_, plain) in enumerate(twins):
        plain.compile(plain_models.adam(0.01), tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
        plain.train_on_batch(rows[repeat], labels[repeat])
    assert_same_weights(twins)


@pytest.mark.parametrize(
    ("update", "released", "expected"),
    [
        ("discriminators", False, {"DT", "DS"}),
        ("discriminators", True, {"DT", "DS", "G"}),
        ("generators", False, {"G", "F", "C"}),
    ],
)
def test_an_update_moves_its_own_networks_and_no_other(update, released, expected):
    job = transfer(replace(made_up.GAN, residual=False, discriminator_moves_generator=released), ("a", "b"))
    model = job.initial_model()
    rate, lambda_cls, moments, *batches = job.inputs()(0)
    networks = {("C", 0): model.classifier}
    for i, (generators, judges) in enumerate(zip(model.generators, model.discriminators, strict=True)):
        networks |= {
            ("G", i): generators.target,
            ("F", i): generators.source,
            ("DT", i): judges.target,
            ("DS", i): judges.source,
        }
    before = {name: network.get_weights() for name, network in networks.items()}

    @tf.function(autograph=False)
    def step():
        run = Update(tf.constant(1, tf.int64))
        real = [Batch(tf.constant(s), tf.constant(t)) for s, t in zip(batches[::2], batches[1::2], strict=True)]
        extra = (lambda_cls, moments) if update == "generators" else ()
        getattr(model, f"update_{update}")(run, real, model.translate(run, real), rate, *extra)

    step()
    for name, network in networks.items():
        moved = [not np.array_equal(old, new) for old, new in zip(before[name], network.get_weights(), strict=True)]
        assert moved == [name[0] in expected] * len(moved), name


def test_parameter_counts_at_the_thesis_sizes():
    model = CycleGan(THESIS.gan, 1582, 4)
    generator = 1583 * 1000 + 1001 * 500 + 501 * 1000 + 1001 * 1582
    discriminator = 1583 * 1000 + 1001 * 1000 + 1001
    assert [pair.count_params() for pair in model.generators] == [2 * generator] * 4
    assert [pair.count_params() for pair in model.discriminators] == [2 * discriminator] * 4
    assert model.classifier.count_params() == 1583 * 100 + 101 * 100 + 101 * 4
    assert model.real_label == 0.9


def test_there_is_no_domain_classifier_at_lambda_zero():
    assert not hasattr(CycleGan(replace(made_up.GAN, lambda_cls=0), 3, 2), "classifier")


@pytest.mark.parametrize("rate", [0.2, 0.5])
def test_dropout_keeps_the_right_share_and_draws_anew(rate):
    network = Perceptron([200, 200, 200], rate)
    network.assign_arrays({f"kernel{n}": np.eye(200) for n in (0, 1)} | {f"bias{n}": np.zeros(200) for n in (0, 1)})

    def passes(seed, name):
        def twice():
            run = Update(tf.constant(seed, tf.int64), name)
            return [run(network, tf.ones((200, 200))) for _ in range(2)]

        return np.array(tf.function(twice, autograph=False)())

    first, second = passes(1, 0)
    np.testing.assert_allclose(np.unique(first), [0, 1 / (1 - rate)])
    assert (first == 0).mean() == pytest.approx(rate, abs=0.01)
    np.testing.assert_array_equal(first, passes(1, 0)[0])
    for other in (second, passes(2, 0)[0], passes(1, 1)[0]):
        assert ((first == 0) & (other == 0)).mean() == pytest.approx(rate**2, abs=0.01)
    np.testing.assert_array_equal(network(np.ones((1, 200), np.float32)), 1)


@pytest.mark.parametrize("count", [1, 7, 16])
def test_a_batch_in_halves_gives_the_same_gradients_with_dropout(count):
    network, random = Perceptron([500, 500, 3], 0.3), np.random.default_rng(0)
    network.initialise(random)

    @tf.function(autograph=False)
    def gradients(rows, alone):
        run = Update(tf.constant(1, tf.int64), alone=alone)
        return [gradient for _, gradient in run.gradients(tf.reduce_sum(run(network, rows) ** 2), [network])]

    rows = random.random((count, 500), np.float32)
    for whole, halved in zip(gradients(rows, False), gradients(rows, True), strict=True):
        np.testing.assert_allclose(halved, whole, rtol=1e-4, atol=1e-4)


def test_weights_start_glorot_uniform():
    network = Perceptron([300, 100])
    network.initialise(np.random.default_rng(0))
    kernel, bias = network.get_weights()
    assert abs(kernel).max() == pytest.approx((6 / 400) ** 0.5, rel=1e-3)
    assert kernel.var() == pytest.approx(2 / 400, rel=0.03)
    assert not bias.any()


def test_residual_generators_start_at_the_shift_between_the_means():
    job = transfer(made_up.GAN)
    for pair, rows in zip(job.initial_model().generators, job.emotion_rows, strict=True):
        np.testing.assert_allclose(pair.target.apply(job.source).mean(axis=0), job.target[rows].mean(axis=0), atol=1e-5)


def test_the_rate_falls_by_a_fifth_every_fifty_epochs_of_the_smallest_emotion():
    target = made_up.target(("a", "b"), per_speaker=20)
    smaller = target.take(np.flatnonzero((target.labels == "a") | (np.arange(400) < 260)))  # b keeps 130 rows
    job = Transfer(THESIS.gan, made_up.source(), smaller, seed=0)
    assert (job.epoch_steps, job.steps) == (2, 4000)
    rates = [float(job.inputs()(step)[0]) for step in (0, 99, 100, 199, 200)]
    assert rates == pytest.approx([2e-4, 2e-4, 1.6e-4, 1.6e-4, 1.28e-4])


def test_bfloat16_stays_close_to_float32():
    totals = []
    for precision in ("float32", "bfloat16"):
        job = transfer(replace(NO_DROPOUT, precision=precision), ("a", "b"))
        totals.append(job.initial_model().run_step(0, *job.inputs()(0))["total_loss"])
    assert totals[0] != totals[1]
    assert totals[0] == pytest.approx(totals[1], rel=0.02)


def test_each_classifier_repeat_has_its_own_dropout():
    model = EmotionClassifiers((5, 30, 3), 0.5, repeats=2)
    for network in model.networks:
        network.initialise(np.random.default_rng(0))
    model.run_step(0, np.float32(0.01), np.ones((2, 1, 5), np.float32), np.zeros((2, 1), np.int32))
    assert not np.array_equal(*(network.get_weights()[0] for network in model.networks))


def test_each_emotions_mean_std_loss_is_against_its_own_target():
    job = transfer(replace(NO_DROPOUT, lambda_mean_std=1, generator_updates=1), ("a", "b"))
    model, inputs = job.initial_model(), job.inputs()(0)
    expected = []
    for pair, source, rows in zip(model.generators, inputs[3::2], job.emotion_rows, strict=True):
        fake, real = pair.target.apply(source), job.target[rows]
        expected.append(((fake.mean(0) - real.mean(0)) ** 2 + (fake.std(0) - real.std(0)) ** 2).mean())
    metrics = model.run_step(0, *inputs)
    assert [metrics[f"mean_std_loss/{i}"] for i in range(2)] == pytest.approx(expected, rel=1e-4)
