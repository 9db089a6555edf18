"""From a file's cells to a table that is safe to train on."""

from pathlib import Path

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import repeated_items
from ser_gan.table_files.contents import Contents
from ser_gan.table_files.number_text import read_seconds
from ser_gan.table_files.row_facts import id_columns, row_fields, segment_ids, text_array
from ser_gan.tables import ROW_FIELDS, Table

_UNNAMED_ROWS = {"noname", "unknown"}  # SMILExtract without -instname
_ROWS_TO_JUDGE_A_COLUMN = 20  # with fewer, a real feature could count the rows or the classes by chance
_APPEND_MODE = "SMILExtract appends to an existing file, so a second run repeats its rows."


def checked_table(path: Path, contents: Contents) -> Table:
    if not len(contents.features):
        raise InputError(f"{path}: has no rows.")
    table = Table(
        name=str(path),
        ids=text_array(path, "id", _ids(path, contents)),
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


def _ids(path: Path, contents: Contents) -> list[str]:
    names = next(iter(id_columns(contents.text)), None)
    if names and set(names) <= _UNNAMED_ROWS:
        if repeats := len(names) - len({row.tobytes() for row in contents.features}):
            raise InputError(f"{path}: {repeats:,} unnamed rows repeat earlier ones. {_APPEND_MODE}")
        names = None
    if names is None:
        return [f"{path.stem}#{row + 1}" for row in range(len(contents.features))]
    if "" in names:
        raise InputError(f"{path}: row {names.index('') + 1:,} has no id.")
    ids = names
    if "start" in contents.text and len(set(names)) < len(names):
        ids = segment_ids(names, read_seconds(path, "start", contents.text["start"], contents.lines))
    if repeated := repeated_items(ids):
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
