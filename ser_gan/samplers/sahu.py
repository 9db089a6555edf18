"""Sahu's two generative baselines as samplers. Both decode points of a two-dimensional prior."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ser_gan.presets import preset_named
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.randomness import Shuffled, derive_seed, generator_for
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.base import Sampler
from ser_gan.samplers.prior import draw_prior
from ser_gan.settings import AutoEncoderSettings, ConditionalGanSettings, Schedule
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler

if TYPE_CHECKING:
    from ser_gan.models.training import Trainable

PRIOR_SIZE = 2


class _Decoding(Sampler):
    has_networks = True

    @property
    def settings(self) -> Schedule:
        raise NotImplementedError

    def _train(self, model: Trainable, table: Table, scaling: str, labelled: bool, run: TrainingRun) -> Arrays:
        """Trains on batches of rows, one-hot labels and points of the prior. Returns the scaler and history."""
        from ser_gan.models.training import train

        scaler, classes = Scaler.fit(table.features, scaling), len(table.classes)
        rows, labels = scaler.scale(table.features), table.class_numbers(table.classes)
        one_hot = np.eye(classes, classes if labelled else 0, dtype=np.float32)
        order = Shuffled(np.arange(len(rows)), self.seed_, self.title)

        def inputs_at(step: int) -> tuple[np.ndarray, ...]:
            batch = order.batch(step, self.settings.batch_size)
            prior = draw_prior(labels[batch], classes, generator_for(self.seed_, self.title, "prior", step))
            return rows[batch], one_hot[labels[batch]], prior

        history = train(model, self.settings.steps(len(rows)), inputs_at, derive_seed(self.seed_, self.title), run)
        return {"scaler": scaler.as_array()} | prefixed("history", history)

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        from ser_gan.models.networks import Perceptron

        decoder = Perceptron.from_arrays(under("decoder", self.arrays_))
        for size in sizes:
            points = draw_prior(np.full(size, label), len(self.classes_), random)
            yield Scaler(*self.arrays_["scaler"]).unscale(decoder.apply(points))


@dataclass(eq=False, repr=False, kw_only=True)
class AutoEncoderSampler(_Decoding):
    """Decodes rows with an adversarial auto-encoder (Sahu, Gupta, Sivaraman and Espy-Wilson).

    Parameters
    ----------
    preset : "fast", "short", "thesis" or AutoEncoderSettings, default="fast"
        The networks and their training.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    preset: str | AutoEncoderSettings = "fast"
    code_size, adversarial = PRIOR_SIZE, True

    @property
    def settings(self) -> AutoEncoderSettings:
        return preset_named(self.preset).aae if isinstance(self.preset, str) else self.preset

    def natural_counts(self, class_sizes: np.ndarray) -> np.ndarray:
        return np.full(len(class_sizes), self.settings.rows_per_class)

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        from ser_gan.models.sahu import AutoEncoder

        classes = len(table.classes) if self.adversarial else 0
        model = AutoEncoder.reused(self.settings, len(table.feature_names), self.code_size, classes)
        model.initialise(generator_for(self.seed_, self.title, "weights"))
        arrays = self._train(model, table, self.settings.scaling, self.adversarial, run)
        return arrays | prefixed("encoder", model.encoder.to_arrays()) | prefixed("decoder", model.decoder.to_arrays())

    def encode(self, rows: np.ndarray) -> np.ndarray:
        """The code vector of each row."""
        from ser_gan.models.networks import Perceptron

        encoder = Perceptron.from_arrays(under("encoder", self.arrays_))
        return encoder.apply(Scaler(*self.arrays_["scaler"]).scale(np.asarray(rows)))


class PlainAutoEncoder(AutoEncoderSampler):
    """The poster's 100-dimensional auto-encoder. It has no prior, so only `encode` is of use."""

    title = "autoencoder"
    code_size, adversarial = 100, False


@dataclass(eq=False, repr=False, kw_only=True)
class ConditionalGANSampler(_Decoding):
    """Generates rows with a conditional GAN that starts from the auto-encoder's decoder (Sahu, Gupta and Espy-Wilson).

    Parameters
    ----------
    preset : "fast", "short", "thesis" or ConditionalGanSettings, default="fast"
        The GAN's networks and their training.
    autoencoder : "fast", "short", "thesis", AutoEncoderSettings or None, default=None
        Those of the auto-encoder. None follows `preset`.
    sampling_strategy, random_state
        As in `Sampler`.
    """

    preset: str | ConditionalGanSettings = "fast"
    autoencoder: str | AutoEncoderSettings | None = None
    conditional = True

    @property
    def settings(self) -> ConditionalGanSettings:
        return preset_named(self.preset).cgan if isinstance(self.preset, str) else self.preset

    def start(self, seed: int = 0) -> AutoEncoderSampler:
        """Returns the auto-encoder whose decoder the generator starts from."""
        preset = self.autoencoder or (self.preset if isinstance(self.preset, str) else "fast")
        return AutoEncoderSampler(preset=preset, random_state=seed)

    def _learn(self, table: Table, run: TrainingRun) -> Arrays:
        from ser_gan.models.sahu import ConditionalGan

        start = self.start(self.seed_)
        sizes = (PRIOR_SIZE, *start.settings.hidden[::-1], len(table.feature_names))
        model = ConditionalGan.reused(self.settings, sizes, len(table.classes) if self.conditional else 0)
        model.initialise(generator_for(self.seed_, self.title, "weights"))
        if self.conditional:
            model.generator.assign_arrays(under("decoder", start.learn(table, run).arrays_))
        arrays = self._train(model, table, start.settings.scaling, self.conditional, run)
        return arrays | prefixed("decoder", model.generator.to_arrays())


class VanillaGAN(ConditionalGANSampler):
    """The same GAN with no labels and a random start. Only its loss curves are of use."""

    title = "vanilla"
    conditional = False
