"""What a corpus reader returns: the clips to measure, and what is known about them."""

from dataclasses import dataclass, field
from pathlib import Path

from ser_gan.audio.finding import FileSearch
from ser_gan.audio.spans import Skipped, Utterance


@dataclass(frozen=True)
class CorpusCounts:
    """Holds a complete corpus's counts, for comparison only."""

    total: int | None = None
    classes: dict[str, int] = field(default_factory=dict)
    sessions: dict[str, int] = field(default_factory=dict)  # rows in the thesis's four emotions


@dataclass
class Listing(FileSearch):
    """Lists a corpus's utterances, beside what the search for them passed over."""

    utterances: list[Utterance] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)  # rows that should exist but have no audio
    notes: list[str] = field(default_factory=list)  # on how the corpus was read
    published: CorpusCounts = field(default_factory=CorpusCounts)

    @property
    def files(self) -> list[Path]:
        """Lists every file that has been or will be read."""
        return list(dict.fromkeys([*self.annotations, *(utterance.file for utterance in self.utterances)]))
