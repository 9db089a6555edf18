"""Times our Whisper encoder, and its matrix products alone, on one thread."""

from collections.abc import Sequence

import numpy as np

from experiments.benchmarking.workloads import WHISPER, seconds_each
from ser_gan.audio import FeatureSettings
from ser_gan.audio.extractors.whisper import BLOCKS, SAMPLES_PER_CALL, WhisperExtractor
from ser_gan.audio.extractors.whisper_weights import SIZES
from ser_gan.runtime.quiet import import_tensorflow


def time_ours(clips: Sequence[np.ndarray], budget: float) -> float:
    """Returns the seconds from samples to rows."""
    extractor = WhisperExtractor(FeatureSettings(WHISPER))
    return seconds_each(lambda _: list(extractor.measure(clips)), budget)


def time_limit(clips: Sequence[np.ndarray], budget: float) -> float:
    """Returns the seconds of the convolutions', the dense layers' and attention's products, with nothing between."""
    tf, width, depth = import_tensorflow(), SIZES[WHISPER][0], BLOCKS[WHISPER][-1]
    lengths, rows, heads = [len(clip) // 320 for clip in clips], SAMPLES_PER_CALL // 320, width // 64
    block = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]
    dense = [
        ((rows, inputs), (inputs, outputs)) for inputs, outputs in [(480, width), (3 * width, width), *block * depth]
    ]
    attention = [pair for n in lengths for pair in (((heads, n, 64), (heads, 64, n)), ((heads, n, n), (heads, n, 64)))]

    def seconds(shapes: Sequence[tuple[tuple[int, ...], ...]]) -> float:
        pairs = [[tf.Variable(tf.random.uniform(shape)) for shape in pair] for pair in shapes]
        multiply = tf.function(lambda: [tf.matmul(*pair) for pair in pairs], autograph=False)
        return seconds_each(lambda _: multiply()[-1].numpy(), budget / 2)

    return seconds(dense) * sum(lengths) / rows + seconds(attention) * depth
