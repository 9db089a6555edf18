"""Gives each decoded frame its time. Samples are counted, and a file's timestamps only show where some are missing."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from av import AudioFrame

from ser_gan.audio.spans import UnusableAudio

_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
_LONGEST_GAP_SECONDS = 600


class Loss(NamedTuple):
    """Stands for sound that could not be decoded. Its length is 0 where the timestamps will tell."""

    seconds: float


class Block(NamedTuple):
    """Holds a decoded frame or a gap, with its place in the recording."""

    frame: AudioFrame | None  # None where sound was lost
    rate: int
    channels: int
    origin: float  # the second at which this rate began
    first: int  # in samples since then
    length: int

    @property
    def end(self) -> float:
        """Gives the second at which the block ends."""
        return self.origin + (self.first + self.length) / self.rate

    def index_at(self, second: float) -> int:
        """Returns how many of the block's samples come before that second."""
        return max(0, min(self.length, round((min(second, self.end) - self.origin) * self.rate) - self.first))

    def samples(self, part: slice) -> np.ndarray:
        """Returns float32 samples with a column for each channel, on a full scale of 1."""
        if self.frame is None:
            return np.zeros((part.stop - part.start, self.channels), np.float32)
        kind = np.dtype(_SAMPLE_TYPES[self.frame.format.packed.name])
        planes: tuple[Any, ...] = self.frame.planes  # buffers, though not typed as such
        count = self.length * self.channels // len(planes)
        values = np.hstack([np.frombuffer(plane, kind, count).reshape(self.length, -1)[part] for plane in planes])
        if kind.kind == "f":
            with np.errstate(all="ignore"):  # the reader refuses what does not fit
                return values.astype(np.float32)
        full_scale = np.float32(2 ** (8 * kind.itemsize - 1))
        return values.astype(np.float32) / full_scale - (kind.kind == "u")


def place(decoded: Iterable[AudioFrame | Loss], first: int = 0, jitter: float = 0) -> Iterator[Block]:
    """Lays frames end to end from sample `first`, with a gap wherever sound was lost.

    Timestamps that jump by no more than `jitter` seconds are merely inexact, and those that jump very far, or
    backwards, come from a clock that was reset.
    """
    rate, channels, origin = 0, 0, 0.0
    loss: float | None = None
    due: float | None = None  # the timestamp that the next frame should have
    early = 0.0  # how far timestamps have lately fallen behind, which a later jump only makes up for
    for frame in decoded:
        if isinstance(frame, Loss):
            loss = (loss or 0) + frame.seconds
            continue
        is_first = not rate
        if frame.sample_rate != rate:
            if not is_first:
                origin, first = origin + first / rate, 0
            rate = frame.sample_rate
        channels, time = frame.layout.nb_channels, due if frame.time is None else frame.time
        jump = 0 if time is None or due is None else time - due
        if (jitter if loss is None else 0) < jump - early <= _LONGEST_GAP_SECONDS:
            loss, early = max(loss or 0, jump - early), 0
        else:
            early = min(max(0, early - jump), jitter)
        if loss is not None:
            yield (gap := Block(None, rate, channels, origin, first, round(min(loss, _LONGEST_GAP_SECONDS) * rate)))
            first, loss = first + gap.length, None
        yield Block(frame, rate, channels, origin, first, frame.samples)
        first += frame.samples
        # Muxers stretch the first frame over the delay of an encoder or of the picture.
        due = None if time is None or is_first else time + frame.samples / rate
    if loss is not None:
        if not rate:
            raise UnusableAudio("unreadable (none of it could be decoded)")
        yield Block(None, rate, channels, origin, first, 0)
