"""Gives a table's rows their ids, and refuses a table that is not safe to train on."""

import re

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import repeated_items
from ser_gan.table_files.described import DescribedRows
from ser_gan.table_files.number_text import read_seconds
from ser_gan.table_files.row_facts import id_columns, segment_ids
from ser_gan.tables import Table

_UNNAMED_ROW = re.compile(r"noname|unknown|liveturn_\d+")  # SMILExtract without -instname
_APPEND_MODE = "SMILExtract appends to an existing file, so a second run repeats its rows."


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


def check_features(table: Table) -> None:
    """Refuses a table with no features, or with a cell that is not finite."""
    if not table.feature_names:
        raise InputError(
            f"{table.name}: has no feature columns among {some_of(table.other_columns, 20)}. Each feature needs its "
            "own column of numbers, which --feature_columns can name."
        )
    # A row's extremes are finite only if all its cells are, and they need no copy of the table.
    bad_rows = np.flatnonzero(~(np.isfinite(table.features.min(1)) & np.isfinite(table.features.max(1))))
    if len(bad_rows):
        row = bad_rows[0]
        column = table.feature_names[np.flatnonzero(~np.isfinite(table.features[row]))[0]]
        raise InputError(
            f"{table.name}: row {row + 1:,} ({table.ids[row]}) is empty, NaN or infinite in column {column}. "
            f"Rows with such cells: {len(bad_rows):,}."
        )
