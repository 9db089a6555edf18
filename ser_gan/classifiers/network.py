"""The thesis's classifier: its draws of rows, its training and its predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from ser_gan.classifiers.base import TrainingSet, Watch
from ser_gan.presets import FAST
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.randomness import Shuffled, derive_seed, generator_for
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.settings import ClassifierSettings


@dataclass(frozen=True)
class NeuralNet:
    """The thesis's feed-forward classifier, trained `repeats` times from different seeds."""

    settings: ClassifierSettings = FAST.real
    repeats: int = 1

    def _draws(self, synthetic: int) -> int:
        return max(synthetic, self.settings.synthetic_draws) if synthetic else 0

    def updates(self, real: int, synthetic: int) -> int:
        return self.settings.steps(real + self._draws(synthetic))

    def as_control(self, real: int, synthetic: int) -> NeuralNet:
        """This classifier, making as many updates on real rows alone as it would with the synthetic ones."""
        steps = self.updates(real, synthetic) // self.settings.epochs
        return replace(self, settings=replace(self.settings, steps_per_epoch=steps))

    def pool(self, data: TrainingSet, seed: int) -> np.ndarray:
        """The row numbers of one pass, each as often as it is to be drawn."""

        def stretched(rows: np.ndarray, count: int) -> np.ndarray:
            return Shuffled(rows, seed, "pool").span(0, count)

        real, synthetic = np.split(np.arange(len(data.rows), dtype=np.int32), [data.real_count])
        if self.settings.balanced and len(real):
            members = [real[data.labels[real] == label] for label in range(data.classes)]
            real = np.concatenate([stretched(rows, max(map(len, members))) for rows in members])
        real_draws, draws, share = len(real), self._draws(len(synthetic)), self.settings.real_share
        if share and real_draws and draws:
            total = max(real_draws / share, draws / (1 - share))
            real_draws, draws = round(total * share), round(total * (1 - share))
        return np.concatenate([stretched(real, real_draws), stretched(synthetic, draws)])

    @keeping_models()
    def train(self, data: TrainingSet, seed: int, run: TrainingRun, watch: Watch) -> Arrays:
        from ser_gan.models.classifier import EmotionClassifiers
        from ser_gan.models.training import train

        settings, width, pool = self.settings, data.rows.shape[1], self.pool(data, seed)
        model = EmotionClassifiers.reused((width, *settings.hidden, data.classes), settings.dropout, self.repeats)
        for repeat, network in enumerate(model.networks):
            network.initialise(generator_for(seed, repeat, "weights"))
        orders = [Shuffled(pool, seed, repeat, "batches") for repeat in range(self.repeats)]

        def inputs_at(step: int) -> tuple[Any, ...]:
            batches = np.stack([order.batch(step, settings.batch_size) for order in orders])
            return np.float32(settings.learning_rate), data.rows[batches], data.labels[batches]

        updates = self.updates(data.real_count, len(data.rows) - data.real_count)

        def observe(step: int) -> Mapping[str, float]:
            return watch(lambda rows: _network_probabilities(model.networks, rows))

        history = train(model, updates, inputs_at, derive_seed(seed, "classifier"), run, observe)
        learned = prefixed("facts", {"updates": np.array(updates)}) | prefixed("history", history)
        for repeat, network in enumerate(model.networks):
            learned |= prefixed(f"network{repeat}", network.to_arrays())
        return learned

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        from ser_gan.models.networks import Perceptron

        networks = [Perceptron.from_arrays(under(f"network{n}", learned)) for n in range(self.repeats)]
        return _network_probabilities(networks, rows)


def _network_probabilities(networks: list[Any], rows: np.ndarray) -> np.ndarray:
    return softmax(np.stack([network.apply(rows) for network in networks]), axis=-1)
