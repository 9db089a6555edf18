"""Labels, speakers and sessions from a second file, matched by id."""

from dataclasses import replace

import numpy as np

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError
from ser_gan.names import UtteranceIndex, UtteranceName
from ser_gan.table_files.cells import is_missing, read_seconds
from ser_gan.table_files.columns import find_roles, listed
from ser_gan.table_files.row_facts import DescribedRows, id_columns, row_fields
from ser_gan.table_files.table_file import TableFile
from ser_gan.tables import Table


def read_labels(file: TableFile, choices: ColumnChoices) -> DescribedRows:
    """Reads a labels file, and refuses one that names no rows or says nothing about them."""
    roles = find_roles(file, choices, file.holding("numbers") if file.is_ours else ())
    rows = DescribedRows(file, roles, file.load(set(roles.values()), [], ()))
    rows.drop_counting_id(choices)
    names = id_columns(rows.text)
    if not names:
        raise InputError(f"{file.path}: needs a column of ids or files. Name it with --id_column, from {listed(file)}.")
    if not row_fields(file.path, rows.text):
        raise InputError(
            f"{file.path}: needs a column of labels, speakers or sessions. Name it with --label_column, "
            f"--speaker_column or --session_column, from {listed(file)}."
        )
    rows.drop(*{"id", "file", "index"} - names.keys())
    return rows


def join_labels(table: Table, rows: DescribedRows) -> Table:
    """Returns the table with the file's values. A row that it does not list keeps what it had, or gets ""."""
    labels_file, text, lines = rows.file.path, rows.text, rows.contents.lines
    names, fields = list(id_columns(text).values()), row_fields(labels_file, text)
    starts = read_seconds(labels_file, "start", text.get("start", [""] * len(lines)), lines)
    if "end" in text:  # audformat gives a whole file as a segment from 0 with no end
        starts = [
            None if not start and is_missing(end) else start for start, end in zip(starts, text["end"], strict=True)
        ]
    listing = UtteranceIndex(
        (row, UtteranceName.parse(name, start))
        for column in names
        for row, (name, start) in enumerate(zip(column, starts, strict=True))
    )

    matches = np.full(len(table), -1)
    matched_by: dict[int, tuple[str, ...]] = {}
    for row, row_id in enumerate(table.ids.tolist()):
        name = UtteranceName.parse(row_id)
        found = listing.find(name)
        if not found:
            continue
        if any(cells[other] != cells[found[0]] for cells in fields.values() for other in found[1:]):
            raise InputError(f"{labels_file}: has rows that disagree about {row_id}, from line {lines[found[0]]:,}.")
        if matched_by.setdefault(found[0], name.parts) != name.parts:
            raise InputError(
                f"{labels_file}: line {lines[found[0]]:,} fits both {'/'.join(matched_by[found[0]])} and "
                f"{row_id} in {table.name}. Give the folder too."
            )
        matches[row] = found[0]
    if not matched_by:
        raise InputError(
            f"{labels_file}: none of its ids (such as {names[0][0]}) is in {table.name} (such as {table.ids[0]}). "
            f"If another of {listed(rows.file)} holds them, name it with --id_column."
        )

    for field, cells in fields.items():
        old = getattr(table, field)
        fields[field] = np.where(matches >= 0, cells[matches], cells.dtype.type() if old is None else old)
    return replace(table, **fields)
