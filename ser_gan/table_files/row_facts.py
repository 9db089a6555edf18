"""Ids, labels, speakers and sessions from the text of their columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.names import name_key
from ser_gan.table_files.cells import normalise_label, plain_text, repeated_items
from ser_gan.table_files.limits import MAX_TEXT_LENGTH
from ser_gan.tables import ROW_FIELDS

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}


def row_fields(path: Path, text: dict[str, list[str]]) -> dict[str, Any]:
    """The fields of Table, other than the ids, for the columns in which a file has any value."""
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
        return {cell: normalise_label(cell) for cell in cells}
    # One spelling for each name, or speakers "F1" and "f1" could land on both sides of a fold.
    spellings: dict[str, str] = {}
    return {cell: spellings.setdefault(name_key(cell), plain_text(cell)) for cell in sorted(cells, key=str.strip)}


def text_array(path: Path, role: str, cells: Sequence[str]) -> np.ndarray:
    if len(longest := max(cells, key=len)) > MAX_TEXT_LENGTH:
        raise InputError(f"{path}: the {role} {longest[:30]!r}... is longer than {MAX_TEXT_LENGTH} characters.")
    return np.array(cells, dtype=str)


def id_columns(text: dict[str, list[str]]) -> dict[str, list[str]]:
    """The columns that name the rows, best first. An index of plain row numbers names nothing."""
    columns = {role: list(map(plain_text, text.get(role, ()))) for role in ("id", "file", "index")}
    if all(cell.isdecimal() for cell in columns["index"]):
        del columns["index"]
    return {role: cells for role, cells in columns.items() if any(cells)}


def segment_id(name: str, start: float) -> str:
    return f"{name}@{start:.3f}"


def segment_ids(names: Sequence[str], starts: Sequence[float | None]) -> list[str]:
    """Tells the segments of one file apart by their start."""
    shared = set(repeated_items(names))
    pairs = zip(names, starts, strict=True)
    return [segment_id(name, start or 0) if name in shared else name for name, start in pairs]
