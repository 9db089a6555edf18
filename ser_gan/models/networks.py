"""The one kind of network that every model is made of."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ser_gan.models import host
from ser_gan.runtime.archives import Arrays

LEAKY_SLOPE = 0.2
INFERENCE_ROWS = 512


def dense(rows: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    return tf.nn.bias_add(tf.matmul(rows, kernel), bias)


class Float32Model(keras.Model):
    """A Keras model that ignores the program's `floatx` and dtype policy."""

    def __init__(self) -> None:
        super().__init__(dtype="float32")


class DenseStack:
    """Dense layers with leaky ReLU after each hidden one, and a linear output."""

    def __init__(self, kernels: Sequence[Any], biases: Sequence[Any], residual: bool) -> None:
        self.kernels, self.biases, self.residual = kernels, biases, residual

    def forward(
        self,
        rows: tf.Tensor,
        layer: Callable[[int, tf.Tensor], tf.Tensor],
        masks: Sequence[tf.Tensor] = (),
    ) -> tf.Tensor:
        """The network, given how to compute each dense layer and the dropout mask of each hidden one."""
        values = layer(0, rows)
        for number in range(1, len(self.kernels)):
            values = tf.nn.leaky_relu(values, LEAKY_SLOPE)
            values = layer(number, values * masks[number - 1] if masks else values)
        values = tf.cast(values, tf.float32)
        return rows + values if self.residual else values

    def call(self, rows: tf.Tensor) -> tf.Tensor:
        return self.forward(rows, lambda n, values: dense(values, self.kernels[n], self.biases[n]))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """Inference on any number of rows, in bounded memory."""
        blocks = np.split(rows, range(INFERENCE_ROWS, len(rows), INFERENCE_ROWS))
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            spread = pool.map if len(blocks) > 1 else map
            return np.concatenate(list(spread(lambda block: self.call(tf.constant(block, tf.float32)), blocks)))


class Perceptron(DenseStack, Float32Model):
    """A `DenseStack` that can be trained, with dropout after each hidden layer.

    Calling it is inference. Training runs it through an `Update`, which adds the dropout.
    """

    def __init__(self, sizes: Sequence[int], dropout: float = 0.0, residual: bool = False) -> None:
        Float32Model.__init__(self)
        kernels = [self.add_weight(shape=shape, initializer="zeros") for shape in pairwise(sizes)]
        biases = [self.add_weight(shape=(size,), initializer="zeros") for size in sizes[1:]]
        DenseStack.__init__(self, kernels, biases, residual)
        self.sizes, self.dropout = tuple(sizes), dropout
        self.built = True

    def initialise(self, random: np.random.Generator, shift: np.ndarray | None = None) -> None:
        """Glorot uniform kernels and zero biases. A residual network starts as its input plus `shift`."""
        for kernel, bias in zip(self.kernels, self.biases, strict=True):
            limit = (6 / sum(kernel.shape)) ** 0.5
            kernel.assign((2 * random.random(kernel.shape, np.float32) - 1) * limit)
            bias.assign(np.zeros(bias.shape, np.float32))
        if self.residual:
            self.kernels[-1].assign(np.zeros(self.kernels[-1].shape, np.float32))
            self.biases[-1].assign(shift)

    def _named_weights(self) -> dict[str, keras.Variable]:
        kinds = {"kernel": self.kernels, "bias": self.biases}
        return {f"{kind}{n}": weight for kind, weights in kinds.items() for n, weight in enumerate(weights)}

    def to_arrays(self) -> Arrays:
        return {name: weight.numpy() for name, weight in self._named_weights().items()}

    def assign_arrays(self, arrays: Arrays) -> None:
        for name, weight in self._named_weights().items():
            weight.assign(arrays[name])

    @staticmethod
    def from_arrays(arrays: Arrays, residual: bool = False) -> DenseStack:
        """A trained network for inference. Unlike a Keras model, it is freed as soon as it is dropped."""
        host.check_tensorflow_can_run()
        layers = range(sum(name.startswith("kernel") for name in arrays))
        kernels, biases = (
            [tf.constant(arrays[f"{kind}{n}"], tf.float32) for n in layers] for kind in ("kernel", "bias")
        )
        return DenseStack(kernels, biases, residual)
