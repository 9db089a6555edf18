"""Labels, speakers and sessions from a second file, matched by id."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ser_gan.errors import InputError
from ser_gan.table_files.number_text import read_seconds
from ser_gan.table_files.row_facts import id_columns, row_fields
from ser_gan.table_files.sheet import read_roles
from ser_gan.tables import Table

_NAME_AND_START = re.compile(
    r"(.*?)(?:\.(?:wav|flac|ogg|opus|mp3|sph|aiff?))?(?:@(\d+\.\d{3}))?", re.IGNORECASE | re.DOTALL
)
_ANY_START = "any"

_Parts = tuple[str, ...]  # a name's folders and its stem


def join_labels(table: Table, labels_file: Path) -> Table:
    """The file's values replace the table's. A row that it does not list keeps what it had, or gets ""."""
    text, lines, _ = read_roles(labels_file)
    names, fields = id_columns(text), row_fields(labels_file, text)
    if not names or not fields:
        raise InputError(f"{labels_file}: needs a column id or file, and one of label, speaker and session.")
    starts = read_seconds(labels_file, "start", text.get("start", [""] * len(lines)), lines)
    listing = _Listing(names, starts)

    matches = np.full(len(table), -1)
    matched_by: dict[int, _Parts] = {}
    for row, row_id in enumerate(table.ids.tolist()):
        parts, start = _parse(row_id)
        found = listing.find(parts, start)
        if not found:
            continue
        if any(cells[other] != cells[found[0]] for cells in fields.values() for other in found[1:]):
            raise InputError(f"{labels_file}: has rows that disagree about {row_id}, from line {lines[found[0]]:,}.")
        if matched_by.setdefault(found[0], parts) != parts:
            raise InputError(
                f"{labels_file}: line {lines[found[0]]:,} fits both {'/'.join(matched_by[found[0]])} and "
                f"{row_id} in {table.name}. Give the folder too."
            )
        matches[row] = found[0]
    if not matched_by:
        raise InputError(
            f"{labels_file}: none of its ids (such as {names[0][0]}) is in {table.name} (such as {table.ids[0]})."
        )

    for field, cells in fields.items():
        old = getattr(table, field)
        fields[field] = np.where(matches >= 0, cells[matches], cells.dtype.type() if old is None else old)
    return replace(table, **fields)


def _parse(name: str) -> tuple[_Parts, str | None]:
    """A name without its audio ending, and the start that a segment's id carries."""
    match = _NAME_AND_START.fullmatch(unicodedata.normalize("NFC", name))
    assert match is not None
    return tuple(part for part in re.split(r"[/\\]", match[1]) if part not in ("", ".")), match[2]


class _Listing:
    """Finds the rows of a labels file whose path ends with a given path, or is its end."""

    def __init__(self, name_columns: list[list[str]], starts: list[float | None]) -> None:
        self._whole: dict[tuple[_Parts, str | None], list[int]] = defaultdict(list)
        self._tails: dict[tuple[_Parts, str | None], list[int]] = defaultdict(list)
        for names in name_columns:
            for row, (name, seconds) in enumerate(zip(names, starts, strict=True)):
                parts, start = _parse(name)
                for when in (start if seconds is None else f"{seconds:.3f}", _ANY_START):
                    self._whole[parts, when].append(row)
                    for first in range(1, len(parts)):
                        self._tails[parts[first:], when].append(row)

    def find(self, parts: _Parts, start: str | None) -> list[int]:
        # A segment takes its own row if there is one, and otherwise that of its whole file.
        for when in (start, None) if start else (_ANY_START,):
            places = [(self._whole, parts), (self._tails, parts)]
            places += [(self._whole, parts[first:]) for first in range(1, len(parts))]
            for index, key in places:
                if rows := index.get((key, when)):
                    return rows
        return []
