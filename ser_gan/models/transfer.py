"""Trains the CycleGAN on a source and a labelled target: scaling, batches, pre-training and the schedule."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ser_gan.models.cyclegan import CycleGan, Pretraining, graph_settings
from ser_gan.models.training import train
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.randomness import Shuffled, derive_seed, generator_for
from ser_gan.runtime.training_run import Monitor, TrainingRun
from ser_gan.settings import GanSettings
from ser_gan.tables import Table
from ser_gan.tables.overlap import overlap
from ser_gan.tables.recolouring import Recolouring
from ser_gan.tables.scaling import Scaler, class_moments, moments

WATCHED_ROWS = 256  # per emotion, for the logs


class Transfer:
    """One training of the CycleGAN. Each corpus is scaled by its own statistics.

    With `by_class`, the source is labelled and in the target's units, and each emotion maps only its own source rows.
    """

    def __init__(self, settings: GanSettings, source: Table, target: Table, seed: int, by_class: bool = False) -> None:
        self.settings, self.seed, self.classes = settings, seed, target.classes
        self.target_scaler = Scaler.fit(target.features, settings.scaling)
        self.source_scaler = self.target_scaler if by_class else Scaler.fit(source.features, settings.scaling)
        everyone = np.arange(len(source), dtype=np.int32)
        self.source_rows = [everyone[source.labels == name] if by_class else everyone for name in self.classes]
        self.source = self.source_scaler.scale(source.features)
        self.target = self.target_scaler.scale(target.features)
        self.width = self.source.shape[1]
        labels = target.class_numbers(self.classes)
        self.emotion_rows = [np.flatnonzero(labels == i) for i in range(len(self.classes))]
        self.target_moments = class_moments(self.target, labels).astype(np.float32)
        deviations = self.target - self.target_moments[labels, 0]
        self.recolouring = Recolouring.fit(self.source, deviations, settings.recoloured_components)
        self.recolouring.apply(self.source)
        self.shifts = (self.target_moments[:, 0] - self.recolouring.mean) * (not by_class)
        self.epoch_steps = settings.epoch_steps(min(map(len, self.emotion_rows)))
        self.steps = settings.epochs * self.epoch_steps

    def batches(self, stage: str, emotion: int) -> Callable[[int], tuple[np.ndarray, np.ndarray]]:
        """An emotion's source batch and target batch at each step."""
        source = Shuffled(self.source_rows[emotion], self.seed, stage, "source", emotion)
        target = Shuffled(self.emotion_rows[emotion], self.seed, stage, "target", emotion)
        size = self.settings.batch_size
        return lambda step: (self.source[source.batch(step, size)], self.target[target.batch(step, size)])

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate_at(step // self.epoch_steps)

    def inputs(self) -> Callable[[int], tuple[Any, ...]]:
        """What `CycleGan.step` takes at each step."""
        batches = [self.batches("gan", emotion) for emotion in range(len(self.classes))]
        return lambda step: (
            np.float32(self.learning_rate(step)),
            np.float32(self.settings.lambda_cls),
            self.target_moments,
            *(rows for batch_at in batches for rows in batch_at(step)),
        )

    def pretrain(self, emotion: int, run: TrainingRun) -> Arrays:
        """The weights of one generator pair after pre-training."""
        settings = self.settings.for_pretraining()
        model = Pretraining.reused(graph_settings(settings), self.width)
        model.generators.initialise(generator_for(self.seed, "generators", emotion), self.shifts[emotion])
        train(
            model,
            settings.pretrain_steps(len(self.emotion_rows[emotion])),
            self.batches("pretraining", emotion),
            derive_seed(self.seed, "pretraining", emotion),
            run,
            rename=partial(_with_class_name, self.classes[emotion:]),
        )
        pair = model.generators
        return prefixed("source", pair.source.to_arrays()) | prefixed("target", pair.target.to_arrays())

    def initial_model(self, pretrained: Sequence[Arrays] = ()) -> CycleGan:
        """The model before its first iteration."""
        model = CycleGan.reused(graph_settings(self.settings), self.width, len(self.classes))
        for emotion, pair in enumerate(model.generators):
            if pretrained:
                pair.source.assign_arrays(under("source", pretrained[emotion]))
                pair.target.assign_arrays(under("target", pretrained[emotion]))
            else:
                pair.initialise(generator_for(self.seed, "generators", emotion), self.shifts[emotion])
            random = generator_for(self.seed, "discriminators", emotion)
            model.discriminators[emotion].initialise(random, self.shifts[emotion])
        if self.settings.lambda_cls:
            model.classifier.initialise(generator_for(self.seed, "domain classifier"))
        return model

    def train(self, pretrained: Sequence[Arrays], run: TrainingRun) -> Arrays:
        """The trained G_i, both scalers and the history of training."""
        model = self.initial_model(pretrained)
        history = train(
            model,
            self.steps,
            self.inputs(),
            derive_seed(self.seed, "gan"),
            run,
            observe=partial(self.observe, model, run.monitor),
            rename=partial(_with_class_name, self.classes),
        )
        return self.learned(model) | prefixed("history", history)

    def learned(self, model: CycleGan) -> Arrays:
        arrays = {"source_scaler": self.source_scaler.as_array(), "scaler": self.target_scaler.as_array()}
        arrays |= prefixed("recolouring", vars(self.recolouring))
        for emotion, pair in enumerate(model.generators):
            arrays |= prefixed(f"generator{emotion}", pair.target.to_arrays())
        return arrays

    def observe(self, model: CycleGan, monitor: Monitor, step: int) -> dict[str, float]:
        if not monitor.keeps_logs:
            return {}
        random = generator_for("watched rows")
        sources = (self.source[random.permutation(rows)[:WATCHED_ROWS]] for rows in self.source_rows)
        fake = [pair.target.apply(source) for pair, source in zip(model.generators, sources, strict=True)]
        real = [self.target[random.permutation(rows)[:WATCHED_ROWS]] for rows in self.emotion_rows]
        monitor.samples(step, step == self.steps, self.classes, real, fake)
        gaps = overlap(np.stack([moments(rows) for rows in fake]), self.target_moments).mean(axis=1)
        metrics = {f"overlap_to_target/{name}": float(gap) for name, gap in zip(self.classes, gaps, strict=True)}
        return metrics | {"learning_rate": self.learning_rate(step - 1)}


def _with_class_name(classes: Sequence[str], metric: str) -> str:
    """cycle_loss/0 becomes cycle_loss/angry."""
    name, _, number = metric.partition("/")
    return f"{name}/{classes[int(number)]}" if number else name
