"""Times the baseline, in a process where TensorFlow keeps all its default settings."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from experiments.benchmarking import plain_models
from experiments.benchmarking.workloads import (
    CLASSIFIERS,
    GENERATED_ROWS,
    REPEATS,
    TRAINING_ROWS,
    Size,
    seconds_each,
    seconds_once,
)
from ser_gan.settings import ClassifierSettings
from ser_gan.tables.scaling import Scaler


def _classifier(size: Size, settings: ClassifierSettings) -> keras.Model:
    model = plain_models.network((size.width, *settings.hidden, size.classes), settings.dropout)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(plain_models.adam(settings.learning_rate), loss, jit_compile=False)
    return model


def time_steps(size: Size, budget: float) -> dict[str, float]:
    preset, random = size.preset, np.random.default_rng(0)
    source, target = size.table(size.source_rows).features, size.table(TRAINING_ROWS).features

    def batch(rows: np.ndarray, count: int = preset.gan.batch_size) -> np.ndarray:
        return rows[random.integers(len(rows), size=count)]

    def labelled(count: int) -> tuple[Any, ...]:
        one_hot = np.eye(size.classes, dtype=np.float32)[np.arange(count) % size.classes]
        return batch(target, count), one_hot, random.random((count, 2), np.float32)

    gan, scaler = plain_models.PlainCycleGan(preset.gan, size.width, size.classes), Scaler.fit(target)
    aae = plain_models.PlainAutoEncoder(preset.aae, size.width, size.classes)
    cgan = plain_models.PlainConditionalGan(preset.cgan, (2, *preset.aae.hidden[::-1], size.width), size.classes)
    actions = {
        "iteration": lambda _: gan.iteration(*([batch(rows) for _ in gan.g] for rows in (source, target)))[1].numpy(),
        "pretrain": lambda _: gan.pretrain_step(batch(source), batch(target)).numpy(),
        "generation": lambda _: [
            scaler.unscale(g.predict(scaler.scale(source[:GENERATED_ROWS]), batch_size=1024, verbose=0)) for g in gan.g
        ],
        "autoencoder": lambda _: aae.step(*labelled(preset.aae.batch_size)).numpy(),
        "conditional_gan": lambda _: cgan.step(*labelled(preset.cgan.batch_size)).numpy(),
    }
    times = {name: seconds_each(action, budget) for name, action in actions.items()}
    for name in CLASSIFIERS:
        settings = getattr(preset, name)
        model, labels = _classifier(size, settings), np.arange(settings.batch_size) % size.classes
        step = tf.function(model.train_step)
        times[f"{name}_classifier"] = REPEATS * seconds_each(
            lambda _, step=step, labels=labels: step((batch(target, len(labels)), labels)),  # type: ignore[misc]
            budget,
        )
    return times


def time_fits(size: Size, settings: ClassifierSettings) -> float:
    table = size.table(TRAINING_ROWS)
    options = {"batch_size": settings.batch_size, "epochs": settings.epochs, "verbose": 0}
    labels = table.class_numbers(table.classes)
    return seconds_once(
        lambda: [_classifier(size, settings).fit(table.features, labels, **options) for _ in range(REPEATS)]
    )
