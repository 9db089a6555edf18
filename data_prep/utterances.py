"""What a corpus reader returns: the clips to measure, and what is known about them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ser_gan.errors import InputError

MAX_SKIPPED_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Utterance:
    id: str
    file: Path
    start: float | None = None  # seconds
    end: float | None = None
    label: str = ""
    speaker: str = ""
    session: str = ""
    original_label: str = ""

    def __str__(self) -> str:
        return str(self.file) if self.start is None and self.end is None else f"{self.file} ({self.id})"


class UnusableAudio(Exception):
    """A clip gives no features. The message is the reason."""


class Flaws(NamedTuple):
    """Counts of what a clip lost on its way to features."""

    clipped_samples: int
    gaps: int  # places where the sound could not be decoded
    other_tracks: int


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@dataclass(frozen=True)
class Published:
    """A complete corpus's counts, for comparison only."""

    total: int | None = None
    classes: dict[str, int] = field(default_factory=dict)
    sessions: dict[str, int] = field(default_factory=dict)  # rows in the thesis's four emotions


@dataclass
class Listing:
    utterances: list[Utterance] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)  # rows that should exist but have no audio
    left_out: dict[str, list[str]] = field(default_factory=dict)  # reason -> names; these are no failures
    published: Published = field(default_factory=Published)
    annotations: list[Path] = field(default_factory=list)  # the files that gave labels or times

    @property
    def files(self) -> list[Path]:
        """Every file that has been or will be read."""
        return list(dict.fromkeys([*self.annotations, *(utterance.file for utterance in self.utterances)]))

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(name)


def check_few_skipped(name: str, skipped: int, kept: int, output: str) -> None:
    if skipped > MAX_SKIPPED_SHARE * (skipped + kept):
        raise InputError(
            f"{name}: {skipped:,} of {skipped + kept:,} clips were skipped, more than {MAX_SKIPPED_SHARE:.0%}. "
            f"{output} holds only the rest."
        )
