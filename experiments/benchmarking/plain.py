"""The baseline's side of each timing."""

import keras
import numpy as np
import tensorflow as tf

from experiments.benchmarking import plain_models
from experiments.benchmarking.workloads import GENERATED_ROWS, REPEATS, TRAINING_ROWS, Action, Size, seconds_once
from ser_gan.settings import ClassifierSettings
from ser_gan.tables.scaling import Scaler

INFERENCE_ROWS = 1024


def action(size: Size, step: str, variant: str) -> Action:
    """Returns the step as one graph, which XLA compiles where `variant` says so."""
    preset, shape, compiled = size.preset, (size.width, size.classes), tf.function(jit_compile=variant == "XLA")
    if step in ("iteration", "pretrain", "generation"):
        gan = plain_models.PlainCycleGan(preset.gan, *shape)
    match step:
        case "generation":
            source = size.table(GENERATED_ROWS).features
            scaler, blocks = Scaler.fit(source), np.split(source, GENERATED_ROWS // INFERENCE_ROWS)
            generators = [compiled(model) for model in gan.g]
            return lambda _: [scaler.unscale(g(scaler.scale(rows)).numpy()) for g in generators for rows in blocks]
        case "iteration":
            function = compiled(lambda *rows: gan.iteration(rows[::2], rows[1::2])[1])
        case "pretrain":
            function = compiled(gan.pretrain_step)
        case "autoencoder":
            function = compiled(plain_models.PlainAutoEncoder(preset.aae, *shape).step)
        case "conditional_gan":
            function = compiled(plain_models.PlainConditionalGan(preset.cgan, size.decoder, size.classes).step)
        case _:
            function = compiled(plain_models.PlainClassifiers(getattr(preset, step), *shape, REPEATS).step)
    inputs_at = size.batches(step)
    return lambda number: function(*inputs_at(number)).numpy()


def _classifier(size: Size, settings: ClassifierSettings) -> keras.Model:
    model = plain_models.network((size.width, *settings.hidden, size.classes), settings.dropout)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    epoch = TRAINING_ROWS // settings.batch_size
    model.compile(plain_models.adam(settings.learning_rate), loss, jit_compile=False, steps_per_execution=epoch)
    return model


def time_fits(size: Size, settings: ClassifierSettings) -> float:
    table = size.table(TRAINING_ROWS)
    options = {"batch_size": settings.batch_size, "epochs": settings.epochs, "verbose": 0}
    labels = table.class_numbers(table.classes)
    return seconds_once(
        lambda: [_classifier(size, settings).fit(table.features, labels, **options) for _ in range(REPEATS)]
    )
