"""Holds what a file says about its rows, and tells the user which column was taken for what."""

from collections.abc import Mapping
from dataclasses import dataclass

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import missing_marks, plain_text
from ser_gan.table_files.choosing import named
from ser_gan.table_files.contents import Contents, TableFile

_MOST_NAMED = 8


@dataclass
class DescribedRows:
    """The text of the columns that have a role, with "" where a cell marks a missing value."""

    file: TableFile
    roles: dict[str, int]
    contents: Contents

    def __post_init__(self) -> None:
        if not self.contents.lines:
            raise InputError(f"{self.file.path}: has no rows.")
        self.text = {role: self.contents.text[at] for role, at in self.roles.items()}
        self._marks: dict[str, set[str]] = {}
        described = self.text.keys() & {"label", "original_label", "speaker", "session", "synthetic"}
        for role in () if self.file.is_ours else described:
            at, cells = self.roles[role], set(self.text[role])
            marks = missing_marks(role, cells, self.file.kinds[at] == "classes", self.file.has_nulls)
            if self.file.names[at] == "class" and set(map(plain_text, cells)) == {"0"}:  # SMILExtract's default
                marks = cells
            self._marks[role] = marks
            self.text[role] = ["" if cell in marks else cell for cell in self.text[role]]

    def drop(self, *roles: str) -> None:
        """Forgets roles whose columns turned out to be of no use."""
        self.text = {role: cells for role, cells in self.text.items() if role not in roles}
        self.roles = {role: at for role, at in self.roles.items() if role not in roles}

    def drop_counting_id(self, choices: ColumnChoices) -> None:
        """Forgets an id that several files share, such as MELD's number of an utterance within its dialogue."""
        is_chosen = "id" in choices.roles and named(self.file, [choices.roles["id"]])
        if {"id", "file"} <= self.text.keys() and not is_chosen:
            pairs = {pair for pair in zip(self.text["id"], self.text["file"], strict=True) if pair[0].strip()}
            if len(pairs) > len(dict(pairs)):
                self.drop("id")

    @property
    def unused(self) -> list[int]:
        """The positions of the columns that have no role."""
        taken = set(self.roles.values())
        return [at for at in range(len(self.file.names)) if at not in taken]

    def taken_line(self, *more: str) -> str:
        """Says which column has which role."""
        parts = []
        for role, at in self.roles.items():
            if any(self.text[role]):
                marks = sorted({mark.strip() for mark in self._marks.get(role, ())} - {""})
                aside = f" ({some_of(marks)} read as none)" if marks else ""
                parts.append(f"{role} = {self.file.names[at] or 'the unnamed column'}{aside}")
        return f"{self.file.path}: {', '.join([*parts, *more])}."


def left_out_lines(file: TableFile, reasons: Mapping[int, str]) -> list[str]:
    """Says in one line which columns were left out and why, if any were."""
    names: dict[str, list[str]] = {}
    for at in sorted(reasons):
        if file.names[at]:
            names.setdefault(reasons[at], []).append(file.names[at])
    parts = [f"{some_of(group, _MOST_NAMED)} ({reason})" for reason, group in names.items()]
    return [f"{file.path}: left out {'; '.join(parts)}."] if parts else []
