"""Any audio file, or a span of it, as the mono 16-bit samples that an extractor takes."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from ser_gan.audio.decoding.decoder import Decoder
from ser_gan.audio.decoding.timeline import Block
from ser_gan.audio.silence import may_be_speech
from ser_gan.audio.spans import MAX_CLIP_SECONDS, SILENT, Flaws, TooLong, UnusableAudio

MAX_CLIP_SAMPLES = 250_000_000  # over all channels; 10 minutes of 192 kHz stereo fit

_FULL_SCALE = 32_768
_MAX_FLOAT_PEAK = 16.0  # beyond this a float file holds integer values, and clipping would leave only noise
_DEAD_CHANNEL = 0.01  # of the loudest channel's amplitude: -40 dB
_INVERTED = -0.5  # a correlation between two channels
_SILENCE = 2  # steps of 16 bits between the lowest and the highest sample, which allows for dither


class Clip(NamedTuple):
    """Holds a span's samples, and the counts of what they lost."""

    samples: np.ndarray
    flaws: Flaws


class ClipReader:
    """Reads clips. It keeps its place, so a file's spans, asked for in order of their starts, are decoded once."""

    def __init__(self) -> None:
        self._recording: _Recording | None = None

    def read(
        self,
        file: str | Path,
        start: float | None,
        end: float | None,
        sample_rate: int,
        max_seconds: float = MAX_CLIP_SECONDS,
    ) -> Clip:
        """Returns the span from `start` to `end`, in seconds. An end past the file's is clamped."""
        start, end = start or 0, math.inf if end is None else end
        if not (self._recording and self._recording.file == file and self._recording.start <= start):
            self.close()
            self._recording = _Recording(file)
        parts, seconds, size, gaps = [], 0.0, 0, 0
        for block in self._recording.span(start, end):
            part = slice(block.index_at(start), block.index_at(end))
            length = part.stop - part.start
            gaps += block.frame is None and (length > 0 or (not block.length and start < block.end <= end))
            if length > 0:
                parts.append((block, part))
                seconds, size = seconds + length / block.rate, size + length * block.channels
                if round(seconds, 6) > max_seconds or size > MAX_CLIP_SAMPLES:
                    limits = f"{max_seconds} s or {MAX_CLIP_SAMPLES:,} samples"
                    raise TooLong(f"too long (over {limits}): cut it with --segment_seconds")
        if not parts:
            if start >= (reached := self._recording.reached) > 0:
                raise UnusableAudio(f"starts after the end of the audio ({reached:.2f} s)")
            raise UnusableAudio("empty (no samples)")
        steps = np.round(_mono(parts, sample_rate) * _FULL_SCALE)
        samples = np.clip(steps, -_FULL_SCALE, _FULL_SCALE - 1)
        clipped = int(np.count_nonzero(samples != steps))
        no_speech = not may_be_speech(samples / _FULL_SCALE, sample_rate)
        return Clip(samples.astype(np.int16), Flaws(clipped, gaps, self._recording.decoder.other_tracks, no_speech))

    def close(self) -> None:
        """Closes the open file. The reader can still be used."""
        if self._recording:
            self._recording.close()
        self._recording = None


def duration(file: str | Path) -> float:
    """Returns the seconds of sound that a file yields, whatever its header says. Reading a clip tells any failure."""
    end = 0.0
    with suppress(UnusableAudio), closing(Decoder(file)) as decoder:
        for block in decoder.blocks(math.inf):
            end = block.end
    return end


class _Recording:
    """An open file, with the blocks that were decoded since the start of the latest span, as the next may overlap."""

    def __init__(self, file: str | Path) -> None:
        self.file, self.decoder = file, Decoder(file)
        self.start = self.reached = 0.0
        self._kept: deque[Block] = deque()
        self._coming = self.decoder.blocks(0)
        self._failure: str | None = None

    def close(self) -> None:
        self._coming.close()
        self.decoder.close()

    def span(self, start: float, end: float) -> Iterator[Block]:
        self.start = start
        if self.decoder.can_seek:
            self._kept, self._coming, self.reached = deque(), self.decoder.blocks(start), 0
        while self._kept and self._kept[0].end < start:
            self._kept.popleft()
        yield from self._kept
        try:
            while self.reached <= end and (block := next(self._coming, None)):
                self.reached = block.end
                if self.reached >= start:
                    self._kept.append(block)
                    yield block
        except UnusableAudio as problem:
            self._failure = str(problem)
        if self._failure and self.reached <= end:
            raise UnusableAudio(self._failure)


def _mono(parts: list[tuple[Block, slice]], sample_rate: int) -> np.ndarray:
    """Mixes and resamples each stretch that has one rate and one number of channels, and joins them."""
    stretches = []
    for (rate, _), stretch in groupby(parts, lambda each: (each[0].rate, each[0].channels)):
        channels = np.concatenate([block.samples(part) for block, part in stretch])
        if not max(channels.max(), -channels.min()) <= _MAX_FLOAT_PEAK:
            raise UnusableAudio("has samples that are NaN or far beyond full scale")
        stretches.append((_mix_down(channels), rate))
    if max(np.ptp(mono) for mono, _ in stretches) * _FULL_SCALE <= _SILENCE:
        raise UnusableAudio(SILENT)
    return np.concatenate(
        [mono if rate == sample_rate else soxr.resample(mono, rate, sample_rate) for mono, rate in stretches]
    )


def _mix_down(channels: np.ndarray) -> np.ndarray:
    """Returns the mean of the channels that carry sound, with inverted ones turned back, so the level is kept."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    levels = channels.std(axis=0)
    is_live = levels >= _DEAD_CHANNEL * levels.max()
    live, levels = channels[:, is_live], levels[is_live]
    if levels.all():
        scores = live - live.mean(axis=0)
        scores /= levels
        correlations = scores.T @ scores / len(scores)
        signs = np.ones(len(levels), np.float32)
        for channel in range(1, len(levels)):
            with_earlier = correlations[channel, :channel] * signs[:channel]
            signs[channel] = -1 if max(with_earlier, key=abs) < _INVERTED else 1
        live *= signs
    return live.mean(axis=1)
