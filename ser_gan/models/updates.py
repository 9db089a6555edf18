"""One gradient update, arranged for speed: the same numbers as a gradient tape and Keras's Adam."""

from collections import defaultdict
from collections.abc import Sequence

import keras
import tensorflow as tf

from ser_gan.models.networks import Perceptron, dense

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
LARGE_KERNEL = 250_000
IN_PAIRS = tf.AggregationMethod.EXPERIMENTAL_TREE  # `host.repeatable_options` says why


@tf.RegisterGradient("RowsOnlyMatMul")
def _rows_gradient(product: tf.Operation, error: tf.Tensor) -> tuple[tf.Tensor, None]:
    """error @ kernel.T. CPU libraries are half as fast when the operand that is transposed is the large one."""
    kernel = product.inputs[1]
    inputs, outputs = kernel.shape
    if outputs < inputs and inputs * outputs < LARGE_KERNEL:  # turning the result would cost more than it saves
        return tf.matmul(error, kernel, transpose_b=True), None
    return tf.transpose(tf.matmul(kernel, error, transpose_b=True)), None


class Adam(keras.layers.Layer):
    """Adam for a fixed set of networks, through TensorFlow's fused kernel. Its weights are its state."""

    def __init__(self, networks: Sequence[Perceptron]) -> None:
        super().__init__(dtype="float32")
        self._networks = lambda: networks  # a plain attribute would make their weights part of this state
        self.updates = self._zeros((), "int64")
        self.moments = {
            id(weight): (self._zeros(weight.shape), self._zeros(weight.shape))
            for network in networks
            for weight in network.weights
        }
        self.built = True

    def _zeros(self, shape: Sequence[int], dtype: str = "float32") -> keras.Variable:
        return self.add_weight(shape=shape, dtype=dtype, initializer="zeros", trainable=False)

    def minimise(self, loss: tf.Tensor, update: Update, learning_rate: tf.Tensor) -> None:
        """Moves this optimiser's networks, and no others, down the gradient of `loss`."""
        count = tf.cast(self.updates.value.assign_add(1), tf.float32)
        constants = {"lr": learning_rate, "beta1": BETA_1, "beta2": BETA_2, "epsilon": EPSILON}
        rates = {name: tf.convert_to_tensor(value) for name, value in constants.items()}
        rates |= {"beta1_power": BETA_1**count, "beta2_power": BETA_2**count}
        for weight, gradient in update.gradients(loss, self._networks()):
            mean, square = (moment.value.handle for moment in self.moments[id(weight)])
            tf.raw_ops.ResourceApplyAdam(var=weight.value.handle, m=mean, v=square, grad=gradient, **rates)


class Update:
    """Runs networks in training mode inside a `tf.function`, and remembers what each layer saw.

    A layer that ran twice then gets its gradient from one matrix product, and a frozen one gets none.
    Dropout is a pure function of `seed` and `name`. Weights are read once, so an `Update` must not run
    a network again after an optimiser has moved it. Where no other network runs beside it, `alone` sends a batch
    through a large network in two halves, which two cores can work on at once.
    """

    def __init__(self, seed: tf.Tensor, name: int = 0, precision: str = "float32", alone: bool = False) -> None:
        self._alone = alone
        self._key = tf.reshape(tf.cast(seed, tf.uint64), [1])
        self._name, self._draws = name, 0
        self._dtype = tf.as_dtype(precision)
        self._values: dict[int, tf.Tensor] = {}
        self._uses: dict[int, list[tuple[tf.Tensor, tf.Tensor]]] = defaultdict(list)

    def __call__(self, network: Perceptron, rows: tf.Tensor, dropout: float | None = None) -> tf.Tensor:
        def layer(number: int, inputs: tf.Tensor) -> tf.Tensor:
            kernel, inputs = network.kernels[number], tf.cast(inputs, self._dtype)
            with inputs.graph.gradient_override_map({"MatMul": "RowsOnlyMatMul"}):
                outputs = dense(inputs, self._read(kernel), self._read(network.biases[number]))
            self._uses[id(kernel)].append((inputs, outputs))
            return outputs

        rate = network.dropout if dropout is None else dropout
        masks = self._masks(rows.shape[0], network.sizes[1:-1], rate)
        if not self._alone or max(kernel.value.shape.num_elements() for kernel in network.kernels) < LARGE_KERNEL:
            return network.forward(rows, layer, masks)
        halves = zip(*(tf.split(each, [rows.shape[0] // 2, -1]) for each in (rows, *masks)), strict=True)
        return tf.concat([network.forward(half, layer, its_masks) for half, *its_masks in halves], 0)

    def judge(self, network: Perceptron, real: tf.Tensor, fake: tf.Tensor) -> list[tf.Tensor]:
        """A discriminator's logits for real and for fake rows, from one pass."""
        return tf.split(self(network, tf.concat([real, fake], 0)), 2)

    def _read(self, weight: keras.Variable) -> tf.Tensor:
        if id(weight) not in self._values:
            self._values[id(weight)] = tf.cast(weight.value.value(), self._dtype)
        return self._values[id(weight)]

    def _masks(self, rows: int, hidden: Sequence[int], rate: float) -> list[tf.Tensor]:
        """Inverted dropout masks for every hidden layer, from 16 random bits a unit."""
        if not rate or not hidden:
            return []
        self._draws += 1
        sizes = [rows * size for size in hidden]
        words = tf.raw_ops.StatelessRandomUniformFullIntV2(
            shape=[sum(sizes) // 2 + 1],
            key=self._key,
            counter=tf.constant([0, self._name << 32 | self._draws], tf.uint64),
            alg=tf.random.Algorithm.PHILOX.value,
            dtype=tf.int32,
        )
        kept = tf.reshape(tf.bitcast(words, tf.int16), [-1]) >= int(rate * 2**16) - 2**15
        *masks, _ = tf.split(tf.cast(kept, self._dtype) * (1 / (1 - rate)), [*sizes, -1])
        return [tf.reshape(mask, [rows, -1]) for mask in masks]

    def gradients(self, loss: tf.Tensor, networks: Sequence[Perceptron]) -> list[tuple[keras.Variable, tf.Tensor]]:
        layers = [pair for network in networks for pair in zip(network.kernels, network.biases, strict=True)]
        outputs = [[output for _, output in self._uses[id(kernel)]] for kernel, _ in layers]
        flat_errors = tf.gradients(loss, tf.nest.flatten(outputs), aggregation_method=IN_PAIRS)
        errors = tf.nest.pack_sequence_as(outputs, flat_errors)
        gradients = []
        # TensorFlow copies a weight that is changed while still in use, so the backward pass ends first.
        with tf.control_dependencies([tf.group([error for error in flat_errors if error is not None])]):
            for (kernel, bias), layer_errors in zip(layers, errors, strict=True):
                uses = zip(self._uses[id(kernel)], layer_errors, strict=True)
                pairs = [(inputs, error) for (inputs, _), error in uses if error is not None]
                inputs, error = (tf.concat(parts, 0) for parts in zip(*pairs, strict=True))
                gradients += [
                    (kernel, tf.cast(tf.matmul(inputs, error, transpose_a=True), tf.float32)),
                    (bias, tf.raw_ops.BiasAddGrad(out_backprop=tf.cast(error, tf.float32))),
                ]
        return gradients
