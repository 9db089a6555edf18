"""Small tables and settings on which everything trains in a moment."""

from dataclasses import replace

import numpy as np

from ser_gan.presets import FAST
from ser_gan.settings import ClassifierSettings
from ser_gan.tables import THESIS_EMOTIONS, Table

WIDTH = 12
GAN = replace(
    FAST.gan,
    epochs=12,
    batch_size=8,
    learning_rate=1e-3,
    decay_epochs=50,
    generator_updates=2,
    generator_hidden=(8, 4),
    discriminator_hidden=(8,),
    domain_hidden=(6,),
    lambda_mean_std=0,
)
NETWORK = ClassifierSettings(
    epochs=4, steps_per_epoch=15, batch_size=16, learning_rate=0.02, hidden=(8,), synthetic_draws=0
)
AAE = replace(
    FAST.aae, epochs=30, batch_size=32, hidden=(16,), discriminator_hidden=(16,), encoder_updates=2, learning_rate=0.01
)
CGAN = replace(FAST.cgan, epochs=1, batch_size=16, discriminator_hidden=(8,), generator_updates=2)


def names(width=WIDTH):
    return tuple(f"f{number}" for number in range(width))


def target(classes=THESIS_EMOTIONS, speakers=10, per_speaker=3, width=WIDTH, seed=0, prefix="s", gap=3.0, **fields):
    """Class i lies `gap` standard deviations out along feature i."""
    count = len(classes) * speakers * per_speaker
    numbers = np.arange(count) % len(classes)
    features = np.random.default_rng(seed).normal(size=(count, width))
    features[np.arange(count), numbers % width] += gap
    table = Table(
        "target",
        np.array([f"{prefix}_clip{row}" for row in range(count)]),
        (10 * features + 50).astype(np.float32),
        names(width),
        labels=np.array(classes)[numbers],
        speakers=np.repeat([f"{prefix}{number:02}" for number in range(speakers)], count // speakers),
    )
    return replace(table, **fields)


def source(rows=60, width=WIDTH, seed=1):
    features = np.random.default_rng(seed).normal(-5, 2, (rows, width)).astype(np.float32)
    return Table("source", np.array([f"talk{row}" for row in range(rows)]), features, names(width))
