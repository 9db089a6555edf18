"""Whisper's log-mel front end and encoder (Radford et al., 2022), for clips at their own lengths.

The frames of several clips lie end to end in one matrix. Dense layers then run as large products with no padding,
and only attention looks at where each clip ends.
"""

from collections.abc import Callable, Mapping

import keras
import numpy as np
import tensorflow as tf

from ser_gan.models import host
from ser_gan.models.networks import Float32Model

WINDOW, HOP, MEL_BANDS, TOP_HERTZ = 400, 160, 80, 8000
HEAD_WIDTH = 64
DYNAMIC_RANGE = 8  # in decades below a clip's loudest band

Weights = Mapping[str, np.ndarray]  # under their published names, without "model.encoder."


def mel_filters() -> np.ndarray:
    """Returns Slaney's triangles of equal area, as (frequencies, bands). His scale is linear up to 1 kHz, at 15."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(TOP_HERTZ / 1000) / log_step, MEL_BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.linspace(0, TOP_HERTZ, WINDOW // 2 + 1)
    triangles = [np.interp(hertz, edges[band : band + 3], (0, 1, 0)) for band in range(MEL_BANDS)]
    return (np.transpose(triangles) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


def _loaded(layer: keras.Layer, inputs: int, *weights: np.ndarray) -> keras.Layer:
    layer.build((None,) * max(1, weights[0].ndim - 1) + (inputs,))
    layer.set_weights(weights)
    return layer


def _dense(weights: Weights, *names: str, activation: str | None = None) -> keras.Layer:
    """Returns one layer that computes the named ones side by side. The keys' has no bias."""
    kernels = [weights[f"{name}.weight"] for name in names]
    bias = np.concatenate([weights.get(f"{name}.bias", 0 * k[:, 0]) for name, k in zip(names, kernels, strict=True)])
    layer = keras.layers.Dense(len(bias), activation, kernel_initializer="zeros", dtype="float32")
    return _loaded(layer, kernels[0].shape[1], np.concatenate(kernels).T, bias)


def _normalisation(weights: Weights, name: str) -> keras.Layer:
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return _loaded(keras.layers.LayerNormalization(epsilon=1e-5, dtype="float32"), len(scale), scale, shift)


class FrontEnd(Float32Model):
    """Turns one clip of at most 30 s at 16 kHz into the first block's input, at 50 frames a second."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.filters, self.positions = tf.constant(mel_filters()), tf.constant(weights["embed_positions.weight"])
        self.convolutions = []
        for stride in (1, 2):
            kernel, bias = weights[f"conv{stride}.weight"].T, weights[f"conv{stride}.bias"]
            layer = keras.layers.Conv1D(
                len(bias), 3, stride, activation="gelu", kernel_initializer="zeros", dtype="float32"
            )
            self.convolutions.append(_loaded(layer, kernel.shape[1], kernel, bias))

    def log_mel(self, samples: tf.Tensor) -> tf.Tensor:
        """Returns 100 frames a second, each with values from about -1 to 1."""
        centred = tf.pad(samples, [[WINDOW // 2] * 2], "REFLECT")
        spectra = tf.signal.stft(centred, WINDOW, HOP, WINDOW)[:-1]
        bands = (tf.math.real(spectra) ** 2 + tf.math.imag(spectra) ** 2) @ self.filters
        decades = tf.math.log(tf.maximum(bands, 1e-10)) / np.float32(np.log(10))
        return (tf.maximum(decades, tf.reduce_max(decades) - DYNAMIC_RANGE) + 4) / 4

    def call(self, samples: tf.Tensor) -> tf.Tensor:
        frames = self.log_mel(samples)[None]
        for convolution in self.convolutions:
            frames = convolution.call(tf.pad(frames, [[0, 0], [1, 1], [0, 0]]))
        return frames[0] + self.positions[: tf.shape(frames)[1]]


def attention(projected: tf.Tensor) -> tf.Tensor:
    """Lets each frame of one clip attend to all of them. Each row holds a query, a key and a value."""
    heads = projected.shape[1] // (3 * HEAD_WIDTH)
    queries, keys, values = tf.unstack(tf.transpose(tf.reshape(projected, [-1, 3, heads, HEAD_WIDTH]), [1, 2, 0, 3]))
    shares = tf.nn.softmax(tf.matmul(queries * HEAD_WIDTH**-0.5, keys, transpose_b=True))
    return tf.reshape(tf.transpose(shares @ values, [1, 0, 2]), [-1, heads * HEAD_WIDTH])


def for_each_clip(function: Callable[[tf.Tensor], tf.Tensor], rows: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Applies `function` to each clip's part of `rows`, and lays the results end to end."""
    count, ends = tf.size(lengths), tf.cumsum(lengths)

    def step(clip: tf.Tensor, results: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
        return clip + 1, results.write(clip, function(rows[ends[clip] - lengths[clip] : ends[clip]]))

    empty = tf.TensorArray(tf.float32, count, infer_shape=False)
    return tf.while_loop(lambda clip, _: clip < count, step, (0, empty), parallel_iterations=1)[1].concat()


class Block(Float32Model):
    """One transformer block, which normalises before each of its two residual parts."""

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.before_attention = _normalisation(weights, f"{name}.self_attn_layer_norm")
        self.project = _dense(weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        self.merge = _dense(weights, f"{name}.self_attn.out_proj")
        self.before_widening = _normalisation(weights, f"{name}.final_layer_norm")
        self.widen, self.narrow = _dense(weights, f"{name}.fc1", activation="gelu"), _dense(weights, f"{name}.fc2")

    def call(self, frames: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        attended = for_each_clip(attention, self.project.call(self.before_attention.call(frames)), lengths)
        frames += self.merge.call(tf.reshape(attended, [-1, frames.shape[1]]))
        return frames + self.narrow.call(self.widen.call(self.before_widening.call(frames)))


class Encoder(Float32Model):
    """The front end and the first `depth` blocks. The model's last block is followed by a normalisation."""

    def __init__(self, weights: Weights, depth: int) -> None:
        host.check_tensorflow_can_run()
        super().__init__()
        self.front_end = FrontEnd(weights)
        self.blocks = [Block(weights, f"layers.{number}") for number in range(depth)]
        self.last = None if f"layers.{depth}.fc1.bias" in weights else _normalisation(weights, "layer_norm")
        signature = tf.TensorSpec([None], tf.float32), tf.TensorSpec([None], tf.int32)
        self._traced = tf.function(self.call, signature, autograph=False)

    def hidden_means(self, samples: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Returns each hidden state's mean over time, as (clips, 1 + depth, width). State 0 enters the first block.

        `samples` holds clips of these `sizes` end to end, from -1 to 1.
        """
        return self._traced(tf.constant(samples), tf.constant(sizes)).numpy()

    def call(self, samples: tf.Tensor, sizes: tf.Tensor) -> tf.Tensor:
        lengths, width = (sizes // HOP + 1) // 2, self.front_end.positions.shape[1]
        states = [tf.reshape(for_each_clip(self.front_end.call, samples, sizes), [-1, width])]
        for block in self.blocks:
            states.append(block.call(states[-1], lengths))
        if self.last:
            states[-1] = self.last.call(states[-1])
        clip_of_frame = tf.repeat(tf.range(tf.size(lengths)), lengths)
        return tf.stack([tf.math.segment_mean(state, clip_of_frame) for state in states], axis=1)
