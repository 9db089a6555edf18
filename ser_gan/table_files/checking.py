"""From a file's cells to a table that is safe to train on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import normalise_label
from ser_gan.table_files.contents import Contents
from ser_gan.table_files.limits import MAX_TEXT_LENGTH
from ser_gan.tables import ROW_FIELDS, Table

_UNNAMED_ROWS = {"noname", "unknown"}  # SMILExtract without -instname
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}
_NO_VALUE = {"?", "na", "n/a", "#n/a", "<na>", "nan", "null", "-"}
_ROWS_TO_JUDGE_A_COLUMN = 20  # with fewer, a real feature could count the rows or the classes by chance
_APPEND_MODE = "SMILExtract appends to an existing file, so a second run repeats its rows."


def checked_table(path: Path, contents: Contents) -> Table:
    if not len(contents.features):
        raise InputError(f"{path}: has no rows.")
    table = Table(
        name=str(path),
        ids=_text_array(path, "id", _ids(path, contents)),
        features=contents.features,
        feature_names=tuple(contents.feature_names),
        **row_fields(path, contents.text),
        **contents.facts,
    )
    table = _without_row_numbers(table)
    if not table.feature_names:
        raise InputError(f"{path}: has no feature columns. Each feature needs its own column of numbers.")
    _check_finite(table)
    return table


def row_fields(path: Path, text: dict[str, list[str]]) -> dict[str, np.ndarray]:
    """The fields of Table, other than the ids, for the columns in which a file has any value."""
    fields = {}
    for role, cells in text.items():
        if role == "id" or role not in ROW_FIELDS:
            continue
        # One spelling for each name, or speakers "F1" and "f1" could land on both sides of a fold.
        spellings: dict[str, str] = {}
        cleaned = {}
        for cell in sorted(set(cells)):
            key = normalise_label(cell)
            if key in _NO_VALUE and not (role == "speaker" and key in ("na", "nan")):  # initials, a name
                key = ""
            is_group = key and role in ("speaker", "session")
            cleaned[cell] = spellings.setdefault(key, cell.strip()) if is_group else key
        if role == "synthetic":
            if unknown := set(cleaned.values()) - set(_TRUTH):
                raise InputError(f"{path}: synthetic must be true or false, not {some_of(sorted(unknown))}.")
            fields["synthetic"] = np.array([_TRUTH[cleaned[cell]] for cell in cells])
        elif any(cleaned.values()):
            fields[ROW_FIELDS[role]] = _text_array(path, role, [cleaned[cell] for cell in cells])
    return fields


def _text_array(path: Path, role: str, cells: Sequence[str]) -> np.ndarray:
    if len(longest := max(cells, key=len)) > MAX_TEXT_LENGTH:
        raise InputError(f"{path}: the {role} {longest[:30]!r}... is longer than {MAX_TEXT_LENGTH} characters.")
    return np.array(cells, dtype=str)


def given_ids(text: dict[str, list[str]]) -> list[str] | None:
    """The name that a file gives each row, if it names its rows."""
    for role in ("id", "file", "index"):
        ids = [cell.strip() for cell in text.get(role, ())]
        if any(ids) and not (role == "index" and all(cell.isdecimal() for cell in ids)):
            return ids
    return None


def _ids(path: Path, contents: Contents) -> list[str]:
    ids, text = given_ids(contents.text), contents.text
    if ids and set(ids) <= _UNNAMED_ROWS:
        if repeats := len(ids) - len({row.tobytes() for row in contents.features}):
            raise InputError(f"{path}: {repeats:,} unnamed rows repeat earlier ones. {_APPEND_MODE}")
        ids = None
    if ids is None:
        return [f"{path.stem}#{row + 1}" for row in range(len(contents.features))]
    if "" in ids:
        raise InputError(f"{path}: row {ids.index('') + 1:,} has no id.")
    if "start" in text and len(set(ids)) < len(ids):
        ids = [f"{name}@{start.strip()}" for name, start in zip(ids, text["start"], strict=True)]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise InputError(f"{path}: more than one row has the id {some_of(repeated)}. {_APPEND_MODE}")
    return ids


def _without_row_numbers(table: Table) -> Table:
    """Drops a first column that counts the rows, whatever its name."""
    if table.feature_names and len(table) >= _ROWS_TO_JUDGE_A_COLUMN:
        column = table.features[:, 0]
        if column[0] in (0, 1) and (np.diff(column) == 1).all():
            return table.with_features(table.feature_names[1:])
    return table


def _check_finite(table: Table) -> None:
    # A row's extremes are finite only if all its cells are, and they need no copy of the table.
    bad_rows = np.flatnonzero(~(np.isfinite(table.features.min(1)) & np.isfinite(table.features.max(1))))
    if len(bad_rows):
        row = bad_rows[0]
        column = table.feature_names[np.flatnonzero(~np.isfinite(table.features[row]))[0]]
        raise InputError(
            f"{table.name}: row {row + 1:,} ({table.ids[row]}) is empty, NaN or infinite in column {column}. "
            f"Rows with such cells: {len(bad_rows):,}."
        )


def check_no_coded_columns(table: Table) -> None:
    """Refuses a feature that is only the label, the speaker or the session written as a whole number."""
    if len(table) < _ROWS_TO_JUDGE_A_COLUMN:
        return
    sample = table.features[:: max(1, len(table) // 100)]
    whole = np.flatnonzero((sample == np.round(sample)).all(axis=0))
    for role in ("label", "speaker", "session"):
        cells = getattr(table, ROW_FIELDS[role])
        if cells is None:
            continue
        _, first_rows, groups = np.unique(cells, return_index=True, return_inverse=True)
        if not 1 < len(first_rows) <= len(table) // 4:
            continue
        for column in whole:
            codes = table.features[first_rows, column]
            if len(set(codes)) == len(codes) and (codes[groups] == table.features[:, column]).all():
                raise InputError(
                    f"{table.name}: column {table.feature_names[column]} is the {role} as a number, "
                    "not a feature. Remove the column."
                )
