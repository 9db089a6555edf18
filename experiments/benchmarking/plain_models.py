"""The baseline: each model as one would first write it, with Dense layers, a gradient tape and Keras's Adam.

It shares no code with `ser_gan.models`, so the tests also use it as an independent check of our steps.
"""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from ser_gan.settings import AutoEncoderSettings, ClassifierSettings, ConditionalGanSettings, GanSettings


def network(sizes: Sequence[int], dropout: float) -> keras.Sequential:
    layers = [keras.Input((sizes[0],))]
    for size in sizes[1:-1]:
        layers += [keras.layers.Dense(size), keras.layers.LeakyReLU(0.2), keras.layers.Dropout(dropout)]
    return keras.Sequential([*layers, keras.layers.Dense(sizes[-1])])


def adam(learning_rate: float) -> keras.optimizers.Adam:
    return keras.optimizers.Adam(learning_rate, epsilon=1e-8)


def descend(optimiser: Any, tape: tf.GradientTape, loss: tf.Tensor, networks: Sequence[keras.Model]) -> None:
    weights = [weight for model in networks for weight in model.trainable_weights]
    optimiser.apply(tape.gradient(loss, weights), weights)


def entropy(discriminator: keras.Model, rows: tf.Tensor, label: float) -> tf.Tensor:
    logits = discriminator(rows, training=True)
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(tf.fill(logits.shape, label), logits))


def classification(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))


def squared_error(model: keras.Model, inputs: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.square(model(inputs, training=True) - wanted))


class PlainCycleGan:
    def __init__(self, settings: GanSettings, width: int, classes: int) -> None:
        def several(*sizes: int, dropout: float) -> list[keras.Model]:
            return [network((width, *sizes), dropout) for _ in range(classes)]

        self.settings = settings
        self.g, self.f = (several(*settings.generator_hidden, width, dropout=settings.generator_dropout) for _ in "GF")
        self.d_target, self.d_source = (
            several(*settings.discriminator_hidden, 1, dropout=settings.discriminator_dropout) for _ in "TS"
        )
        self.c = network((width, *settings.domain_hidden, classes), settings.domain_dropout)
        self.generating, self.judging = adam(settings.learning_rate), adam(settings.learning_rate)
        self.pretraining = adam(settings.pretrain_learning_rate)

    def _translate(self, generator: keras.Model, rows: tf.Tensor) -> tf.Tensor:
        output = generator(rows, training=True)
        return rows + output if self.settings.residual else output

    def _fakes(self, i: int, source: tf.Tensor, target: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return self._translate(self.f[i], target), self._translate(self.g[i], source)

    def _cycle(self, i: int, real: Sequence[tf.Tensor], fake: Sequence[tf.Tensor]) -> tf.Tensor:
        return sum(tf.reduce_mean(tf.square(a - b)) for a, b in zip(real, self._fakes(i, *fake), strict=True))

    def pretrain_step(self, *real: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self._cycle(0, real, self._fakes(0, *real))
        descend(self.pretraining, tape, loss, [self.g[0], self.f[0]])
        return loss

    def iteration(self, sources: Sequence[tf.Tensor], targets: Sequence[tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        """As in ours, the discriminators see the fakes of the first generator update, which are made once."""
        settings, label, reals = self.settings, 1 - self.settings.label_smoothing, [*zip(sources, targets, strict=True)]
        judges = [*zip(self.d_source, self.d_target, strict=True)]
        for update in range(settings.generator_updates):
            with tf.GradientTape() as tape:
                fakes = [self._fakes(i, *real) for i, real in enumerate(reals)]
            games = [*zip(*map(tf.nest.flatten, (judges, reals, fakes)), strict=True)]
            if not update:
                with tf.GradientTape() as judging:
                    judged = sum(entropy(d, real, label) + entropy(d, fake, 0.0) for d, real, fake in games) / 2
                descend(self.judging, judging, judged, self.d_target + self.d_source)
            with tape:
                loss = sum(entropy(d, fake, label) for d, _, fake in games)
                loss += settings.lambda_cyc * sum(self._cycle(i, real, fakes[i]) for i, real in enumerate(reals))
                labels = tf.repeat(tf.range(len(fakes)), settings.batch_size)
                logits = self.c(tf.concat([made for _, made in fakes], 0), training=True)
                loss += settings.lambda_cls * classification(labels, logits)
            descend(self.generating, tape, loss, [*self.g, *self.f, self.c])
        return judged, loss


class PlainClassifiers:
    def __init__(self, settings: ClassifierSettings, width: int, classes: int, repeats: int) -> None:
        self.networks = [network((width, *settings.hidden, classes), settings.dropout) for _ in range(repeats)]
        self.optimisers = [adam(settings.learning_rate) for _ in range(repeats)]

    def step(self, rows: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        for at, (model, optimiser) in enumerate(zip(self.networks, self.optimisers, strict=True)):
            with tf.GradientTape() as tape:
                loss = classification(labels[at], model(rows[at], training=True))
            descend(optimiser, tape, loss, [model])
        return loss


class PlainAutoEncoder:
    def __init__(self, settings: AutoEncoderSettings, width: int, classes: int) -> None:
        self.settings = settings
        self.encoder = network((width, *settings.hidden, 2), settings.dropout)
        self.decoder = network((2, *settings.hidden[::-1], width), settings.dropout)
        self.discriminator = network((2 + classes, *settings.discriminator_hidden, 1), settings.dropout)
        self.optimisers = [adam(settings.learning_rate) for _ in range(3)]

    def step(self, rows: tf.Tensor, one_hot: tf.Tensor, prior: tf.Tensor) -> tf.Tensor:
        def judged(codes: tf.Tensor, label: float) -> tf.Tensor:
            return entropy(self.discriminator, tf.concat([codes, one_hot], 1), label)

        with tf.GradientTape() as tape:
            loss = squared_error(self.decoder, self.encoder(rows, training=True), rows)
        descend(self.optimisers[0], tape, loss, [self.encoder, self.decoder])
        with tf.GradientTape() as tape:
            loss = (judged(prior, 1.0) + judged(self.encoder(rows, training=True), 0.0)) / 2
        descend(self.optimisers[1], tape, loss, [self.encoder, self.discriminator])
        for _ in range(self.settings.encoder_updates):
            with tf.GradientTape() as tape:
                loss = judged(self.encoder(rows, training=True), 1.0)
            descend(self.optimisers[2], tape, loss, [self.encoder])
        return loss


class PlainConditionalGan:
    def __init__(self, settings: ConditionalGanSettings, generator_sizes: Sequence[int], classes: int) -> None:
        self.settings = settings
        self.generator = network(generator_sizes, settings.dropout)
        sizes = (generator_sizes[-1] + classes, *settings.discriminator_hidden, 1)
        self.discriminator = network(sizes, settings.dropout)
        self.generating = adam(settings.generator_learning_rate)
        self.judging = adam(settings.discriminator_learning_rate)

    def step(self, rows: tf.Tensor, one_hot: tf.Tensor, prior: tf.Tensor) -> tf.Tensor:
        def fake(label: float) -> tf.Tensor:
            return entropy(self.discriminator, tf.concat([self.generator(prior, training=True), one_hot], 1), label)

        with tf.GradientTape() as tape:
            loss = (entropy(self.discriminator, tf.concat([rows, one_hot], 1), 1.0) + fake(0.0)) / 2
        descend(self.judging, tape, loss, [self.discriminator])
        for _ in range(self.settings.generator_updates):
            with tf.GradientTape() as tape:
                loss = fake(1.0)
            descend(self.generating, tape, loss, [self.generator])
        return loss
