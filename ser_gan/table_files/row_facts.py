"""What a file says about its rows: ids, labels, speakers and sessions from the text of their columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.names import name_key, segment_id
from ser_gan.table_files.cells import missing_marks, normalise_label, plain_text, read_seconds, repeated_items
from ser_gan.table_files.columns import named
from ser_gan.table_files.limits import MAX_TEXT_LENGTH
from ser_gan.table_files.table_file import Contents, TableFile
from ser_gan.tables import ROW_FIELDS

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}
_UNNAMED_ROW = re.compile(r"noname|unknown|liveturn_\d+")  # SMILExtract without -instname
_APPEND_MODE = "SMILExtract appends to an existing file, so a second run repeats its rows."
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
        described = self.text.keys() & (ROW_FIELDS.keys() - {"id"})
        for role in () if self.file.is_ours else described:
            at, cells = self.roles[role], set(self.text[role])
            marks = missing_marks(role, cells, self.file.kinds[at] == "classes", self.file.has_nulls)
            if self.file.names[at] == "class" and set(map(plain_text, cells)) == {"0"}:  # SMILExtract's default
                marks = cells
            if role == "copy_of":  # spelled as the ids are, which may look like marks
                marks = set(map(plain_text, marks)).difference(*id_columns(self.text).values())
                self.text[role] = list(map(plain_text, self.text[role]))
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

    def left_out_lines(self, reasons: Mapping[int, str]) -> list[str]:
        """Says in one line which columns were left out and why, if any were."""
        names: dict[str, list[str]] = {}
        for at in sorted(reasons):
            if self.file.names[at]:
                names.setdefault(reasons[at], []).append(self.file.names[at])
        parts = [f"{some_of(group, _MOST_NAMED)} ({reason})" for reason, group in names.items()]
        return [f"{self.file.path}: left out {'; '.join(parts)}."] if parts else []


def row_ids(rows: DescribedRows) -> list[str]:
    """Returns a unique id for each row. The roles that play no part in it are dropped from `rows`."""
    path, features = rows.file.path, rows.contents.numbers
    role, names = next(iter(id_columns(rows.text).items()), ("", []))
    if role and rows.file.is_ours:
        names = rows.text[role]
    elif names and all(map(_UNNAMED_ROW.fullmatch, names)) and not 1 < len(names) == len(set(names)):
        if repeats := len(names) - len({row.tobytes() for row in features}):
            raise InputError(f"{path}: {repeats:,} unnamed rows repeat earlier ones. {_APPEND_MODE}")
        role, names = "", []
    is_segmented = "start" in rows.text and len(set(names)) < len(names)
    rows.drop(*{"id", "file", "index", "start", "end"} - {role, "start" if is_segmented else ""})
    if not names:
        return [f"{path.stem}#{row + 1}" for row in range(len(features))]
    if "" in names:
        raise InputError(f"{path}: row {names.index('') + 1:,} has no id.")
    if is_segmented:
        names = segment_ids(names, read_seconds(path, "start", rows.text["start"], rows.contents.lines))
    if repeated := repeated_items(names):
        raise InputError(
            f"{path}: more than one row has the id {some_of(repeated)}. {_APPEND_MODE} "
            f"If column {rows.file.names[rows.roles[role]]} is not the id, name another with --id_column."
        )
    return names


def row_fields(path: Path, text: dict[str, list[str]]) -> dict[str, Any]:
    """Returns the fields of Table, other than the ids, for the columns in which a file has any value."""
    fields = {}
    for role, cells in text.items():
        if role == "id" or role not in ROW_FIELDS:
            continue
        cleaned = _cleaned(role, set(cells))
        if role == "synthetic":
            if unknown := set(cleaned.values()) - set(_TRUTH):
                raise InputError(f"{path}: synthetic must be true or false, not {some_of(sorted(unknown))}.")
            fields["synthetic"] = np.array([_TRUTH[cleaned[cell]] for cell in cells])
        elif any(cleaned.values()):
            fields[ROW_FIELDS[role]] = text_array(path, role, [cleaned[cell] for cell in cells])
    return fields


def _cleaned(role: str, cells: set[str]) -> dict[str, str]:
    if role not in ("speaker", "session"):
        return {cell: cell if role in ("copy_of", "borrowed_from") else normalise_label(cell) for cell in cells}
    # One spelling for each name, or speakers "F1" and "f1" could land on both sides of a fold.
    spellings: dict[str, str] = {}
    return {cell: spellings.setdefault(name_key(cell), plain_text(cell)) for cell in sorted(cells, key=str.strip)}


def text_array(path: Path, role: str, cells: Sequence[str]) -> np.ndarray:
    """Returns a column of text as Table holds it, and refuses a cell that is too long."""
    if len(longest := max(cells, key=len)) > MAX_TEXT_LENGTH:
        raise InputError(f"{path}: the {role} {longest[:30]!r}... is longer than {MAX_TEXT_LENGTH} characters.")
    return np.array(cells, dtype=str)


def id_columns(text: dict[str, list[str]]) -> dict[str, list[str]]:
    """Returns the columns that name the rows, best first. An index of plain row numbers names nothing."""
    columns = {role: list(map(plain_text, text.get(role, ()))) for role in ("id", "file", "index")}
    if all(cell.isdecimal() for cell in columns["index"]):
        del columns["index"]
    return {role: cells for role, cells in columns.items() if any(cells)}


def segment_ids(names: Sequence[str], starts: Sequence[float | None]) -> list[str]:
    """Tells the segments of one file apart by their start."""
    shared = set(repeated_items(names))
    pairs = zip(names, starts, strict=True)
    return [segment_id(name, start or 0) if name in shared else name for name, start in pairs]
