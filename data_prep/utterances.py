"""What a corpus reader returns: the clips to measure, and what is known about them."""

from dataclasses import dataclass, field
from pathlib import Path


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

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(name)
