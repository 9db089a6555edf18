"""The thesis's model (section 3.2): one CycleGAN per emotion, joined by a domain classifier."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from ser_gan.models import losses
from ser_gan.models.networks import Float32Model, Perceptron
from ser_gan.models.training import Metrics, Trainable
from ser_gan.models.updates import Adam, Update
from ser_gan.settings import GanSettings


class Batch(NamedTuple):
    """Rows of one emotion's two domains."""

    source: tf.Tensor
    target: tf.Tensor


class Pair(Float32Model):
    """One network for each domain of an emotion: the generators F_i and G_i, or D_i^S and D_i^T."""

    def __init__(self, sizes: Sequence[int], dropout: float, residual: bool = False) -> None:
        super().__init__()
        self.source = Perceptron(sizes, dropout, residual)  # makes or judges source rows
        self.target = Perceptron(sizes, dropout, residual)  # makes or judges target rows
        self.built = True

    def initialise(self, random: np.random.Generator, shift: np.ndarray) -> None:
        """`shift` leads from the source's mean to the target's; only residual networks use it."""
        self.source.initialise(random, -shift)
        self.target.initialise(random, shift)


def generator_pair(settings: GanSettings, width: int) -> Pair:
    return Pair([width, *settings.generator_hidden, width], settings.generator_dropout, settings.residual)


def translate(run: Update, generators: Pair, rows: Batch) -> Batch:
    """F_i(T_i) and G_i(S)."""
    return Batch(source=run(generators.source, rows.target), target=run(generators.target, rows.source))


def cycle_loss(run: Update, generators: Pair, real: Batch, fake: Batch, norm: str) -> tf.Tensor:
    """Eq. 3.2: F_i(G_i(S)) against S, plus G_i(F_i(T_i)) against T_i."""
    cycled = translate(run, generators, fake)
    return sum(losses.reconstruction_loss(a, b, norm) for a, b in zip(real, cycled, strict=True))


def graph_settings(settings: GanSettings) -> GanSettings:
    """The settings without those that reach a step as inputs, so that one traced step serves them all."""
    schedule = ("epochs", "steps_per_epoch", "learning_rate", "decay", "decay_epochs", "pretrain_epochs")
    defaults = {name: getattr(GanSettings, name) for name in schedule}
    return replace(settings, **defaults, lambda_cls=float(settings.lambda_cls > 0))


class Pretraining(Trainable):
    """One generator pair, trained on the cycle loss alone (section 4.2)."""

    def __init__(self, settings: GanSettings, width: int) -> None:
        super().__init__()
        self.settings = settings
        self.generators = generator_pair(settings, width)
        self.optimiser = Adam(self.generators.layers)

    def step(self, seed: tf.Tensor, *inputs: tf.Tensor) -> Metrics:
        real, run = Batch(*inputs), Update(seed, precision=self.settings.precision)
        fake = translate(run, self.generators, real)
        loss = cycle_loss(run, self.generators, real, fake, self.settings.cycle_norm)
        self.optimiser.minimise(loss, run, self.settings.pretrain_learning_rate)
        return {"pretraining_cycle_loss/0": loss}


class CycleGan(Trainable):
    """N generator pairs, N discriminators and, where lambda_cls is above 0, the domain classifier C."""

    def __init__(self, settings: GanSettings, width: int, classes: int) -> None:
        super().__init__()
        self.settings = settings
        self.real_label = 1 - settings.label_smoothing
        self.generators = [generator_pair(settings, width) for _ in range(classes)]
        self.discriminators = [
            Pair([width, *settings.discriminator_hidden, 1], settings.discriminator_dropout) for _ in range(classes)
        ]
        generating = [network for pair in self.generators for network in pair.layers]
        judging = [network for pair in self.discriminators for network in pair.layers]
        if settings.lambda_cls:
            self.classifier = Perceptron([width, *settings.domain_hidden, classes], settings.domain_dropout)
            generating.append(self.classifier)
        if settings.discriminator_moves_generator:
            judging += [pair.target for pair in self.generators]
        self.generator_optimiser, self.discriminator_optimiser = Adam(generating), Adam(judging)

    def step(self, seed: tf.Tensor, *inputs: tf.Tensor) -> Metrics:
        """One iteration: a discriminator update, then the generator updates, all on the same batches.

        The inputs are the learning rate, lambda_cls, each emotion's target means and standard deviations
        as (N, 2, features), and then each emotion's source batch and target batch.
        """
        learning_rate, lambda_cls, target_moments, *batches = inputs
        real = [Batch(*rows) for rows in zip(batches[::2], batches[1::2], strict=True)]
        precision = self.settings.precision
        run = Update(seed, 1, precision)
        fake = self.translate(run, real)
        if self.settings.discriminator_moves_generator:
            metrics = self.update_discriminators(run, real, fake, learning_rate)
        else:
            metrics = self.update_discriminators(Update(seed, 0, precision), real, fake, learning_rate)
        for number in range(self.settings.generator_updates):
            if number or self.settings.discriminator_moves_generator:  # else the first fakes are still current
                run = Update(seed, 2 + number, precision)
                fake = self.translate(run, real)
            metrics |= self.update_generators(run, real, fake, learning_rate, lambda_cls, target_moments)
        return metrics

    def translate(self, run: Update, real: Sequence[Batch]) -> list[Batch]:
        return [translate(run, pair, rows) for pair, rows in zip(self.generators, real, strict=True)]

    def update_discriminators(
        self, run: Update, real: Sequence[Batch], fake: Sequence[Batch], learning_rate: tf.Tensor
    ) -> Metrics:
        """The discriminators' side of Eq. 3.1, added over directions and emotions."""
        terms, accuracy = [], []
        for i, pair in enumerate(self.discriminators):
            on_source = run.judge(pair.source, real[i].source, fake[i].source)
            on_target = run.judge(pair.target, real[i].target, fake[i].target)
            terms.append(
                losses.discriminator_loss(on_source[0], on_source[1], self.real_label)
                + losses.discriminator_loss(on_target[0], on_target[1], self.real_label)
            )
            accuracy.append(losses.discriminator_accuracy(*on_target))
        self.discriminator_optimiser.minimise(sum(terms), run, learning_rate)
        return _per_emotion(discriminator_loss=terms, discriminator_accuracy=accuracy)

    def update_generators(
        self,
        run: Update,
        real: Sequence[Batch],
        fake: Sequence[Batch],
        learning_rate: tf.Tensor,
        lambda_cls: tf.Tensor,
        target_moments: tf.Tensor,
    ) -> Metrics:
        """Eq. 3.4, minimised by the generators and the domain classifier."""
        settings, emotions = self.settings, range(len(real))
        adversarial = [  # Eq. 3.1
            losses.adversarial_loss(run(self.discriminators[i].target, fake[i].target), self.real_label)
            + losses.adversarial_loss(run(self.discriminators[i].source, fake[i].source), self.real_label)
            for i in emotions
        ]
        cycle = [cycle_loss(run, self.generators[i], real[i], fake[i], settings.cycle_norm) for i in emotions]
        metrics = _per_emotion(adversarial_loss=adversarial, cycle_loss=cycle)
        classification = tf.constant(0.0)
        if settings.lambda_cls:  # Eq. 3.3
            terms = [
                losses.classification_loss(run(self.classifier, fake[i].target), tf.fill([settings.batch_size], i))
                for i in emotions
            ]
            classification = sum(terms) / len(terms)
            metrics |= _per_emotion(classification_loss=terms)
        weighted = [settings.lambda_adv * term for term in adversarial]
        loss = losses.total_loss(weighted, cycle, classification, settings.lambda_cyc, lambda_cls)
        if settings.lambda_mean_std:  # Eq. 5.1
            terms = [losses.mean_std_loss(fake[i].target, *tf.unstack(target_moments[i])) for i in emotions]
            loss += settings.lambda_mean_std * sum(terms)
            metrics |= _per_emotion(mean_std_loss=terms)
        self.generator_optimiser.minimise(loss, run, learning_rate)
        return metrics | {"total_loss": loss}


def _per_emotion(**terms: Sequence[tf.Tensor]) -> Metrics:
    return {f"{name}/{i}": value for name, values in terms.items() for i, value in enumerate(values)}
