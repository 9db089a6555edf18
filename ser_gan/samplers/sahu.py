"""Sahu's two generative baselines as samplers. Both decode points of a two-dimensional prior."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ser_gan.presets import preset_named
from ser_gan.runtime import flops
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.randomness import Shuffled, derive_seed, generator_for
from ser_gan.runtime.store import Slot
from ser_gan.runtime.workspace import Workspace
from ser_gan.samplers.base import Sampler
from ser_gan.samplers.prior import draw_prior
from ser_gan.settings import AutoEncoderSettings, ConditionalGanSettings, Schedule
from ser_gan.tables import Table
from ser_gan.tables.scaling import Scaler

if TYPE_CHECKING:
    from ser_gan.models.training import Trainable

PRIOR_SIZE = 2


class _Decoding(Sampler):
    @property
    def settings(self) -> Schedule:
        raise NotImplementedError

    def _step_work(self, width: int) -> float:
        raise NotImplementedError

    def plan(self, table: Table) -> dict[str, float]:
        return {self.key(table): self.settings.steps(len(table)) * self._step_work(len(table.feature_names))}

    def _train(
        self,
        model: "Trainable",
        table: Table,
        scaling: str,
        labelled: bool,
        workspace: Workspace,
        checkpoint: Slot,
    ) -> Arrays:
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

        steps, seed = self.settings.steps(len(rows)), derive_seed(self.seed_, self.title)
        history = train(model, steps, inputs_at, seed, self._step_work(rows.shape[1]), checkpoint, workspace.monitor)
        return {"scaler": scaler.as_array()} | prefixed("history", history)

    def _generate(self, label: int, sizes: Sequence[int], random: np.random.Generator) -> Iterator[np.ndarray]:
        from ser_gan.models.networks import Perceptron

        decoder = Perceptron.from_arrays(under("decoder", self.arrays_))
        for size in sizes:
            points = draw_prior(np.full(size, label), len(self.classes_), random)
            yield Scaler(*self.arrays_["scaler"]).unscale(decoder.apply(points))


class AutoEncoderSampler(_Decoding):
    """The adversarial auto-encoder (Sahu, Gupta, Sivaraman and Espy-Wilson).

    `preset` is "fast", "thesis" or an `AutoEncoderSettings`.
    """

    title = "aae"
    code_size, adversarial = PRIOR_SIZE, True

    def __init__(
        self,
        *,
        preset: str | AutoEncoderSettings = "fast",
        sampling_strategy: Any = "double",
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    @property
    def settings(self) -> AutoEncoderSettings:
        return preset_named(self.preset).aae if isinstance(self.preset, str) else self.preset

    def _recipe(self, table: Table) -> Any:
        return self.settings

    def _step_work(self, width: int) -> float:
        return flops.autoencoder_step(self.settings, width, self.adversarial)

    def natural_counts(self, class_sizes: np.ndarray) -> np.ndarray:
        return np.full(len(class_sizes), self.settings.rows_per_class)

    def _learn(self, table: Table, workspace: Workspace, checkpoint: Slot) -> Arrays:
        from ser_gan.models.sahu import AutoEncoder

        classes = len(table.classes) if self.adversarial else 0
        model = AutoEncoder.reused(self.settings, len(table.feature_names), self.code_size, classes)
        model.initialise(generator_for(self.seed_, self.title, "weights"))
        arrays = self._train(model, table, self.settings.scaling, self.adversarial, workspace, checkpoint)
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


class ConditionalGANSampler(_Decoding):
    """The conditional GAN (Sahu, Gupta and Espy-Wilson), started from the adversarial auto-encoder's decoder.

    `preset` is "fast", "thesis" or a `ConditionalGanSettings`. `autoencoder` is a preset's name or an
    `AutoEncoderSettings`; None follows `preset`.
    """

    title = "cgan"
    conditional = True

    def __init__(
        self,
        *,
        preset: str | ConditionalGanSettings = "fast",
        autoencoder: str | AutoEncoderSettings | None = None,
        sampling_strategy: Any = "double",
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.autoencoder = autoencoder
        self.sampling_strategy = sampling_strategy
        self.random_state = random_state

    @property
    def settings(self) -> ConditionalGanSettings:
        return preset_named(self.preset).cgan if isinstance(self.preset, str) else self.preset

    def _start(self, seed: int = 0) -> AutoEncoderSampler:
        preset = self.autoencoder or (self.preset if isinstance(self.preset, str) else "fast")
        return AutoEncoderSampler(preset=preset, random_state=seed)

    def _recipe(self, table: Table) -> Any:
        return self.settings, self._start().settings

    def _step_work(self, width: int) -> float:
        return flops.conditional_gan_step(self.settings, self._start().settings.hidden, width)

    def plan(self, table: Table) -> dict[str, float]:
        return (self._start(self.random_state).plan(table) if self.conditional else {}) | super().plan(table)

    def _learn(self, table: Table, workspace: Workspace, checkpoint: Slot) -> Arrays:
        from ser_gan.models.sahu import ConditionalGan

        start = self._start(self.seed_)
        sizes = (PRIOR_SIZE, *start.settings.hidden[::-1], len(table.feature_names))
        model = ConditionalGan.reused(self.settings, sizes, len(table.classes) if self.conditional else 0)
        model.initialise(generator_for(self.seed_, self.title, "weights"))
        if self.conditional:
            model.generator.assign_arrays(under("decoder", start.learn(table, workspace).arrays_))
        arrays = self._train(model, table, start.settings.scaling, self.conditional, workspace, checkpoint)
        return arrays | prefixed("decoder", model.generator.to_arrays())


class VanillaGAN(ConditionalGANSampler):
    """The same GAN with no labels and a random start. Only its loss curves are of use."""

    title = "vanilla"
    conditional = False
