"""The size of each kind of training step, known before any model is built.

Work is counted in floating-point operations of matrix products, plus a flat allowance for each step. It
drives the progress bar and the estimates of time and memory.
"""

from collections.abc import Sequence
from itertools import pairwise

from ser_gan.settings import AutoEncoderSettings, ClassifierSettings, ConditionalGanSettings, GanSettings

STEP_ALLOWANCE = 5e7


def weights(inputs: int, hidden: Sequence[int], outputs: int) -> int:
    return sum(a * b for a, b in pairwise([inputs, *hidden, outputs]))


def _update(rows: int, inputs: int, hidden: Sequence[int], outputs: int) -> float:
    """A forward and a backward pass of one network, with the gradients of its weights."""
    return 6.0 * rows * weights(inputs, hidden, outputs) + STEP_ALLOWANCE


def pretrain_step(settings: GanSettings, width: int) -> float:
    return 4 * _update(settings.batch_size, width, settings.generator_hidden, width)


def gan_iteration(settings: GanSettings, width: int, classes: int) -> float:
    judging = 2 * _update(settings.batch_size, width, settings.discriminator_hidden, 1)
    return classes * (2 * judging + settings.generator_updates * (pretrain_step(settings, width) + judging / 2))


def gan_weights(settings: GanSettings, width: int, classes: int) -> int:
    generator = weights(width, settings.generator_hidden, width)
    return 2 * classes * (generator + weights(width, settings.discriminator_hidden, 1))


def classifier_step(settings: ClassifierSettings, width: int) -> float:
    return _update(settings.batch_size, width, settings.hidden, 1)


def autoencoder_step(settings: AutoEncoderSettings, width: int, adversarial: bool) -> float:
    coding = _update(settings.batch_size, width, settings.hidden, 2)
    judging = _update(settings.batch_size, 2, settings.discriminator_hidden, 1)
    return 2 * coding + adversarial * (1 + settings.encoder_updates) * (coding + judging)


def conditional_gan_step(settings: ConditionalGanSettings, hidden: Sequence[int], width: int) -> float:
    judging = _update(settings.batch_size, width, settings.discriminator_hidden, 1)
    return (1 + settings.generator_updates) * (_update(settings.batch_size, width, hidden, 2) + judging)
