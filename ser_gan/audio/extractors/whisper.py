"""Measures the mean over time of some middle blocks of Whisper's encoder."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ser_gan.audio import FeatureSettings
from ser_gan.audio.extractors import Extractor, whisper_weights
from ser_gan.audio.spans import UnusableAudio
from ser_gan.errors import InputError
from ser_gan.runtime.quiet import import_tensorflow

BLOCKS = {"whisper-tiny": (1, 2, 3), "whisper-base": (2, 3, 4), "whisper-small": (5, 6)}  # docs/results.md says why
RATE = 16_000
SHORTEST, LONGEST = 1_120, 30 * RATE  # samples of a clip, and of a window
SAMPLES_PER_CALL = 20 * RATE  # enough for products at full speed, and few enough for the processor's cache
_NAME = re.compile(r"whisper-\w+?_(?P<checksum>[0-9a-f]+)_block(?P<block>\d+)_mean_\d+")


class WhisperExtractor(Extractor):
    """Names each feature after the model, its weights' checksum, the block, the pooling and the unit.

    So every kind of table and every model records them, and rows from other weights have other columns.
    """

    batch_size, clips_per_worker, bytes_per_sample = 32, 250, 40

    def __init__(self, settings: FeatureSettings) -> None:
        super().__init__(settings)
        model, file = settings.feature_set, whisper_weights.weights_file(settings.feature_set, settings.weights)
        self._weights = whisper_weights.read_encoder(model, file)
        checksum = whisper_weights.checksum(self._weights)
        wanted = [match for name in settings.feature_names if (match := _NAME.fullmatch(name))]
        if other := next((match["checksum"] for match in wanted if match["checksum"] != checksum), None):
            raise InputError(
                f"{file}: has the checksum {checksum}, but the model's rows were measured with other weights "
                f"({other}). Name their folder with --weights."
            )
        self._blocks = sorted({int(match["block"]) for match in wanted} or BLOCKS[model])
        units = range(whisper_weights.SIZES[model][0])
        self.feature_names = tuple(f"{model}_{checksum}_block{n}_mean_{unit}" for n in self._blocks for unit in units)
        self.facts = {"weights": checksum, "blocks": str(self._blocks)}
        self.worker_bytes = 1e9 + 2 * sum(tensor.nbytes for tensor in self._weights.values())

    @cached_property
    def _encoder(self) -> Any:
        """The encoder up to the last block that is used. A process that only hands out clips never builds it."""
        import_tensorflow()
        from ser_gan.models.whisper import Encoder

        encoder, self._weights = Encoder(self._weights, self._blocks[-1]), {}
        return encoder

    def measure(self, clips: Sequence[np.ndarray]) -> Iterator[np.ndarray | UnusableAudio]:
        """Cuts a long clip into windows of equal length, whose means are averaged."""
        windows = [np.array_split(clip, -(-len(clip) // LONGEST)) if len(clip) >= SHORTEST else [] for clip in clips]
        means = self._means([window for of_clip in windows for window in of_clip])
        for clip, of_clip in zip(clips, windows, strict=True):
            if of_clip:
                yield np.mean([next(means) for _ in of_clip], axis=0).ravel()
            else:
                yield UnusableAudio(f"too short ({len(clip) / RATE:.3f} s)")

    def _means(self, windows: list[np.ndarray]) -> Iterator[np.ndarray]:
        sizes = np.array([len(window) for window in windows], np.int32)
        calls = (np.cumsum(sizes) - sizes) // SAMPLES_PER_CALL
        for together in (np.flatnonzero(calls == call) for call in np.unique(calls)):
            samples = np.concatenate([windows[at] for at in together], dtype=np.float32) / 32_768
            yield from self._encoder.hidden_means(samples, sizes[together])[:, self._blocks]
