"""Any table file to a Table."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.table_files.columns import check_choices_fit, find_roles, fitting
from ser_gan.table_files.features import features_by_name, insisted_features, label_copies, other_codes
from ser_gan.table_files.formats import open_file, open_table
from ser_gan.table_files.joining import join_labels, read_labels
from ser_gan.table_files.row_facts import DescribedRows, row_fields, row_ids, text_array
from ser_gan.table_files.table_file import TableFile
from ser_gan.tables import Table
from ser_gan.tables.table import weights_hint

_LABEL_COPY = "gives the label away"
_PREDICTED_ROLES = ("id", "file", "index", "start", "label", "speaker")


def read_table(
    path: str | Path,
    labels_file: str | Path | None = None,
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    speaker_column: str | None = None,
    session_column: str | None = None,
    feature_columns: Sequence[str] = (),
    ignore_columns: Sequence[str] = (),
) -> Table:
    """Reads and checks a table of any format. `labels_file` adds labels, speakers and sessions.

    The keywords say what a column of either file is. The last two take names or patterns such as "mfcc*".
    """
    choices = ColumnChoices(id_column, label_column, speaker_column, session_column, feature_columns, ignore_columns)
    ((file, labels),) = _opened([(path, labels_file)], choices)
    return _read(file, labels, choices, as_written=file.is_ours and not labels).finished()[0]


def read_tables(
    paths: Iterable[tuple[str | Path, str | Path | None]], choices: ColumnChoices = NO_CHOICES
) -> tuple[list[Table], list[str]]:
    """Reads the tables that one command learns from, each with its labels file or None.

    Returns them in order, and lines that say what became of each file's columns. A choice must fit at least one
    of the files. A column that gives the label away in one table is left out of all.
    """
    readings = [_read(file, labels, choices) for file, labels in _opened(paths, choices)]
    copies = {each.rows.file.names[at] for each in readings for at, why in each.left_out.items() if why == _LABEL_COPY}
    finished = [reading.finished(copies) for reading in readings]
    return [table for table, _ in finished], list(dict.fromkeys(line for _, lines in finished for line in lines))


def read_features(
    path: str | Path, names: Sequence[str], choices: ColumnChoices = NO_CHOICES
) -> tuple[Table, list[str]]:
    """Reads the ids, labels, speakers and exactly the named features, in that order, whatever else the table holds.

    Returns them with lines that say what became of the columns.
    """
    if not any(names):  # of a model that was fitted on an array
        (table,), lines = read_tables([(path, None)], choices)
        return table, lines
    file = open_table(path, [*names, *choices.roles.values()])
    check_choices_fit(choices, [file], [])
    position = {name: at for at, name in enumerate(file.names)}
    if missing := [name for name in names if name not in position]:
        kind = f" Its feature set is {file.facts['feature_set']}." if file.facts.get("feature_set") else ""
        kind += weights_hint(names, file.names)
        raise InputError(f"{path}: lacks {len(missing):,} of the {len(names):,} features: {some_of(missing)}.{kind}")
    features = [position[name] for name in names]
    roles = find_roles(file, choices, {*features, *insisted_features(file, NO_CHOICES)}, only=_PREDICTED_ROLES)
    rows, table = _load(file, roles, features, (), choices)
    unused = dict.fromkeys(set(rows.unused) - set(features), "not needed")
    return _Reading(rows, table, features, unused, []).finished()


@dataclass(frozen=True)
class _Reading:
    """A table that may still hold columns which are to be left out."""

    rows: DescribedRows
    table: Table
    features: list[int]
    left_out: dict[int, str]
    labels_lines: list[str]

    def finished(self, copies: Collection[str] = ()) -> tuple[Table, list[str]]:
        file = self.rows.file
        left_out = self.left_out | {at: _LABEL_COPY for at in self.features if file.names[at] in copies}
        names = [file.names[at] for at in self.features if at not in left_out]
        others = tuple(file.names[at] for at in sorted({*left_out, *self.rows.roles.values()}) if file.names[at])
        table = replace(self.table.with_features(names), other_columns=others)
        _check_features(table)
        span = f"{names[0]} to {names[-1]}" if len(names) > 3 else ", ".join(names)
        taken = self.rows.taken_line(f"{len(names):,} feature{'s' * (len(names) > 1)} ({span})")
        return table, [taken, *self.rows.left_out_lines(left_out), *self.labels_lines]


def _opened(
    paths: Iterable[tuple[str | Path, str | Path | None]], choices: ColumnChoices
) -> list[tuple[TableFile, TableFile | None]]:
    expected = [*choices.roles.values(), *choices.feature_columns, *choices.ignore_columns]
    files = [(open_table(path, expected), open_file(labels, expected) if labels else None) for path, labels in paths]
    check_choices_fit(choices, [file for file, _ in files], [labels for _, labels in files if labels])
    return files


def _read(file: TableFile, labels: TableFile | None, choices: ColumnChoices, as_written: bool = False) -> _Reading:
    insisted = insisted_features(file, choices)
    roles = find_roles(file, choices, insisted)
    listing = read_labels(labels, choices) if labels else None
    coded: dict[int, str] = {}
    features, left_out = features_by_name(file, choices, set(roles.values()))
    # Values can change what the names suggest: without its one-hot columns, say, a table has other main features.
    while True:
        loaded = features
        doubtful = [at for at in file.holding("text") if left_out.get(at) == "not numbers"]
        rows, unjoined = _load(file, roles, loaded, doubtful, choices)
        table = join_labels(unjoined, listing) if listing else unjoined
        coded |= {loaded[at]: why for at, why in other_codes(table).items() if loaded[at] not in insisted}
        with_votes = not file.is_ours and not fitting(file, choices.feature_columns)
        for cells in () if as_written else (table.labels, table.original_labels, unjoined.labels if listing else None):
            coded |= {loaded[at]: _LABEL_COPY for at in label_copies(table, cells, with_votes)}
        if (hidden := set(rows.contents.hidden_numbers)) or coded:
            file = replace(file, kinds=["numbers" if at in hidden else kind for at, kind in enumerate(file.kinds)])
            features, left_out = features_by_name(file, choices, {*roles.values(), *coded})
        if set(features) <= set(loaded):
            break
    unused = dict.fromkeys(set(roles.values()) - set(rows.roles.values()), "bookkeeping")
    lines = []
    if listing:
        lines = [listing.taken_line(), *listing.left_out_lines(dict.fromkeys(listing.unused, "not needed"))]
    return _Reading(rows, table, features, left_out | coded | unused, lines)


def _load(
    file: TableFile, roles: dict[str, int], features: list[int], doubtful: Collection[int], choices: ColumnChoices
) -> tuple[DescribedRows, Table]:
    counts = Counter(file.names)
    if repeated := [file.names[at] for at in features if counts[file.names[at]] > 1]:
        raise InputError(f"{file.path}: more than one column is named {repeated[0]}.")
    rows = DescribedRows(file, roles, file.load(set(roles.values()), features, doubtful))
    rows.drop_counting_id(choices)
    table = Table(
        name=str(file.path),
        ids=text_array(file.path, "id", row_ids(rows)),
        features=rows.contents.numbers,
        feature_names=tuple(file.names[at] for at in features),
        **row_fields(file.path, rows.text),
        **file.facts,
    )
    return rows, table


def _check_features(table: Table) -> None:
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
