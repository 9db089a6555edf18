"""The training loop that every model shares: steps, logs, checkpoints and the check for divergence."""

import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Self

import numpy as np
import tensorflow as tf

from ser_gan.errors import DivergedError
from ser_gan.models import host
from ser_gan.models.networks import Float32Model, Perceptron
from ser_gan.models.updates import Adam
from ser_gan.runtime.archives import Arrays, prefixed, under
from ser_gan.runtime.kept_models import kept_or_built
from ser_gan.runtime.randomness import derive_seed
from ser_gan.runtime.training_run import TrainingRun

LOG_POINTS, MOST_STEPS_PER_LOG = 20, 200
CHECKPOINT_SECONDS = 10.0
CHECKPOINT_TIME_SHARE = 0.01  # large models are saved less often
LARGEST_LOSS = 1e6  # on scaled features, healthy losses are near 1

Metrics = dict[str, tf.Tensor]


class Trainable(Float32Model):
    """Networks and their optimisers, with a `step` that is traced once."""

    def __init__(self) -> None:
        super().__init__()
        self._options = host.repeatable_options()
        self._traces: dict[Hashable, Any] = {}

    def step(self, seed: tf.Tensor, *inputs: Any) -> Metrics:
        raise NotImplementedError

    @classmethod
    def reused(cls, *shape: Hashable) -> Self:
        """A model built as `cls(*shape)`. Inside `keeping_models`, it is the one that earlier folds traced.

        Its optimisers are reset; the caller sets its weights.
        """
        host.check_tensorflow_can_run()
        model = kept_or_built(cls, *shape)
        for optimiser in model.layers:
            for state in optimiser.weights if isinstance(optimiser, Adam) else ():
                state.assign(tf.zeros(state.shape, state.dtype))
        return model

    def initialise(self, random: np.random.Generator) -> None:
        for network in self.layers:
            if isinstance(network, Perceptron):
                network.initialise(random)

    def traced_step(self, *inputs: np.ndarray | np.generic) -> Any:
        """The step as a graph for inputs like these. It stays a graph where the program runs functions eagerly."""

        def stacked(*inputs: tf.Tensor) -> tf.Tensor:
            metrics = self.step(*inputs)
            self.metric_names = tuple(metrics)
            return tf.stack(list(metrics.values()))

        signature = tuple((array.shape, array.dtype) for array in inputs)
        if signature not in self._traces:
            self._traces[signature] = tf.function(stacked, autograph=False).get_concrete_function(*inputs)
        return self._traces[signature]

    def run_step(self, seed: int, *inputs: np.ndarray | np.generic) -> dict[str, float]:
        inputs = (np.int64(seed), *inputs)
        try:
            with host.calling_with(self._options):
                values = self.traced_step(*inputs)(*inputs).numpy().tolist()
        except tf.errors.ResourceExhaustedError:
            raise MemoryError("If workers share a GPU, lower --jobs.") from None
        return dict(zip(self.metric_names, values, strict=True))


def steps_per_log(steps: int) -> int:
    return min(-(-steps // LOG_POINTS), MOST_STEPS_PER_LOG)


def train(
    model: Trainable,
    steps: int,
    inputs_at: Callable[[int], tuple[Any, ...]],
    seed: int,
    run: TrainingRun,
    observe: Callable[[int], Mapping[str, float]] = lambda step: {},
    rename: Callable[[str], str] = str,
) -> Arrays:
    """Trains from the checkpoint, if there is one, and returns the history of every metric, with "step".

    Batches and dropout are functions of the step's number, so the weights, the optimisers and that number
    are the whole state. `observe` adds metrics at each logged step.
    """
    checkpoint, monitor, done, history = run.checkpoint, run.monitor, 0, dict[str, list[float]]()
    if (saved := checkpoint.read()) and saved["history/step"][-1] <= steps:
        model.set_weights([saved[f"weight{number}"] for number in range(len(model.weights))])
        history = {name: values.tolist() for name, values in under("history", saved).items()}
        done = int(history["step"][-1])
        monitor.advance(0 if checkpoint.lasting else done / steps, reused=True)
    del saved
    planned = steps - done if checkpoint.lasting else steps
    next_save = time.monotonic() + CHECKPOINT_SECONDS
    while done < steps:
        window = []
        for step in range(done, min(steps, done + steps_per_log(steps))):
            window.append(model.run_step(derive_seed(seed, "dropout", step), *inputs_at(step)))
            _check(window[-1], step, rename)
            monitor.advance(1 / planned)
        done += len(window)
        logged = {rename(name): float(np.mean([metrics[name] for metrics in window])) for name in window[0]}
        logged |= observe(done)
        monitor.scalars(done, logged)
        for name, value in {"step": done, **logged}.items():
            history.setdefault(name, []).append(value)
        start = time.monotonic()
        if checkpoint.path and (start >= next_save if done < steps else checkpoint.lasting):
            weights = {f"weight{number}": weight for number, weight in enumerate(model.get_weights())}
            checkpoint.write(weights | prefixed("history", _as_arrays(history)))
            del weights
            now = time.monotonic()
            next_save = now + max(CHECKPOINT_SECONDS, (now - start) / CHECKPOINT_TIME_SHARE)
    return _as_arrays(history)


def _as_arrays(history: Mapping[str, list[float]]) -> Arrays:
    return {name: np.array(values) for name, values in history.items()}


def _check(metrics: Mapping[str, float], step: int, rename: Callable[[str], str]) -> None:
    for name, value in metrics.items():
        if not abs(value) < LARGEST_LOSS:
            raise DivergedError(
                f"Training diverged at step {step + 1}: {rename(name)} is {value:.3g}. Lower the learning rate."
            )
