"""Sahu's baselines (section 2.2): the adversarial auto-encoder, and the conditional and the vanilla GAN."""

import tensorflow as tf

from ser_gan.models import losses
from ser_gan.models.networks import Perceptron
from ser_gan.models.training import Metrics, Trainable
from ser_gan.models.updates import Adam, Update
from ser_gan.settings import AutoEncoderSettings, ConditionalGanSettings

REAL_LABEL = 1.0  # Sahu's models use no label smoothing


def _labelled(rows: tf.Tensor, one_hot: tf.Tensor) -> tf.Tensor:
    return tf.concat([rows, one_hot], axis=1)


class AutoEncoder(Trainable):
    """With `classes` above 0, a discriminator pulls each class's codes onto its component of the prior."""

    def __init__(self, settings: AutoEncoderSettings, width: int, code_size: int, classes: int) -> None:
        super().__init__()
        self.settings, self.adversarial = settings, classes > 0
        self.encoder = Perceptron([width, *settings.hidden, code_size], settings.dropout)
        self.decoder = Perceptron([code_size, *settings.hidden[::-1], width], settings.dropout)
        self.reconstruction_optimiser = Adam([self.encoder, self.decoder])
        if self.adversarial:
            sizes = [code_size + classes, *settings.discriminator_hidden, 1]
            self.discriminator = Perceptron(sizes, settings.dropout)
            self.discriminator_optimiser = Adam([self.encoder, self.discriminator])
            self.encoder_optimiser = Adam([self.encoder])

    def step(self, seed: tf.Tensor, *inputs: tf.Tensor) -> Metrics:
        """The poster's three updates on one batch: reconstruction; encoder and discriminator; encoder alone."""
        rows, one_hot, prior = inputs
        rate, dropout = self.settings.learning_rate, self.settings.reconstruction_dropout
        run = Update(seed, 0, alone=True)
        loss = losses.reconstruction_loss(rows, run(self.decoder, run(self.encoder, rows, dropout), dropout))
        self.reconstruction_optimiser.minimise(loss, run, rate)
        metrics = {"reconstruction_loss": loss}
        if not self.adversarial:
            return metrics

        run = Update(seed, 1, alone=True)
        codes = _labelled(run(self.encoder, rows), one_hot)
        real, fake = run.judge(self.discriminator, _labelled(prior, one_hot), codes)
        metrics["discriminator_loss"] = losses.discriminator_loss(real, fake, REAL_LABEL)
        self.discriminator_optimiser.minimise(metrics["discriminator_loss"], run, rate)

        for number in range(self.settings.encoder_updates):
            run = Update(seed, 2 + number, alone=True)
            logits = run(self.discriminator, _labelled(run(self.encoder, rows), one_hot))
            metrics["encoder_loss"] = losses.adversarial_loss(logits, REAL_LABEL)
            self.encoder_optimiser.minimise(metrics["encoder_loss"], run, rate)
        return metrics


class ConditionalGan(Trainable):
    """With `classes` 0 the discriminator gets no label, which is the vanilla GAN."""

    def __init__(self, settings: ConditionalGanSettings, generator_sizes: tuple[int, ...], classes: int) -> None:
        super().__init__()
        self.settings = settings
        self.generator = Perceptron(generator_sizes, settings.dropout)
        sizes = [generator_sizes[-1] + classes, *settings.discriminator_hidden, 1]
        self.discriminator = Perceptron(sizes, settings.dropout)
        self.generator_optimiser = Adam([self.generator])
        self.discriminator_optimiser = Adam([self.discriminator])

    def step(self, seed: tf.Tensor, *inputs: tf.Tensor) -> Metrics:
        """One discriminator update, then the generator's, all on one batch."""
        rows, one_hot, prior = inputs
        run = Update(seed, 0, alone=True)
        generated = _labelled(run(self.generator, prior), one_hot)
        real, fake = run.judge(self.discriminator, _labelled(rows, one_hot), generated)
        metrics = {
            "discriminator_loss": losses.discriminator_loss(real, fake, REAL_LABEL),
            "discriminator_accuracy": losses.discriminator_accuracy(real, fake),
        }
        rate = self.settings.discriminator_learning_rate
        self.discriminator_optimiser.minimise(metrics["discriminator_loss"], run, rate)

        for number in range(self.settings.generator_updates):
            run = Update(seed, 1 + number, alone=True)
            logits = run(self.discriminator, _labelled(run(self.generator, prior), one_hot))
            metrics["generator_loss"] = losses.adversarial_loss(logits, REAL_LABEL)
            self.generator_optimiser.minimise(metrics["generator_loss"], run, self.settings.generator_learning_rate)
        return metrics
