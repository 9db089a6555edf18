"""The spans of audio that are to be measured, and what can go wrong with them."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from ser_gan.errors import InputError
from ser_gan.names import segment_id

MAX_CLIP_SECONDS = 600
MAX_SKIPPED_SHARE = 0.1
SILENT = "silent"  # the reason for skipping a clip whose samples do not vary


class Copy(NamedTuple):
    """Says which of a span's perturbed copies this is."""

    of: str
    number: int
    seed: int


@dataclass(frozen=True, slots=True)
class Span:
    """Names a file, or the part of it between two times, that gives one row."""

    id: str
    file: Path
    start: float | None = None  # seconds
    end: float | None = None
    copy: Copy | None = field(default=None, kw_only=True)  # where it is a perturbed copy of another span

    def __str__(self) -> str:
        is_whole = self.start is None and self.end is None and not self.copy
        return str(self.file) if is_whole else f"{self.file} ({self.id})"

    def with_copies(self, count: int, seed: int) -> list[Self]:
        """Returns itself, and then its copies."""
        copies = (Copy(self.id, number, seed) for number in range(1, count + 1))
        return [self, *(replace(self, id=f"{self.id}#copy{copy.number}", copy=copy) for copy in copies)]

    def segments(self, seconds: float, file_seconds: float) -> list[Self]:
        """Returns its segments. A remainder of less than half a segment joins the last one, so no audio is lost."""
        start, end = self.start or 0, min(file_seconds, math.inf if self.end is None else self.end)
        starts = [start + number * seconds for number in range(math.floor((end - start) / seconds + 0.5))]
        if len(starts) <= 1:  # an unreadable file too stays whole, to be skipped with its reason
            return [self]
        ends = [*(first + seconds for first in starts[:-1]), end]
        times = zip(starts, ends, strict=True)
        return [replace(self, id=segment_id(self.id, at), start=at, end=to) for at, to in times]


@dataclass(frozen=True, slots=True)
class Utterance(Span):
    """Adds what a corpus says about a span. An empty text means that it says nothing."""

    label: str = ""
    speaker: str = ""
    session: str = ""
    original_label: str = ""
    fold: str = ""


class UnusableAudio(Exception):
    """A clip gives no features. The message is the reason."""


class TooLong(UnusableAudio):
    """A clip is longer than its reader was told to accept."""


class Flaws(NamedTuple):
    """Counts what a clip lost on its way to features."""

    clipped_samples: int
    gaps: int  # places where the sound could not be decoded
    other_tracks: int
    no_speech: int  # 1 where it holds only a faint or a steady noise


@dataclass(frozen=True)
class Skipped:
    """Names a clip that should have given a row, and the reason that it gave none."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def check_few_skipped(name: str, skipped: int, kept: int, output: str) -> None:
    """Fails a command, once its output is written, if too large a share of the clips is missing from it."""
    if skipped > MAX_SKIPPED_SHARE * (skipped + kept):
        raise InputError(
            f"{name}: {skipped:,} of {skipped + kept:,} clips were skipped, more than {MAX_SKIPPED_SHARE:.0%}. "
            f"{output} holds only the rest."
        )
