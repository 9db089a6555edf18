"""Labels, speakers and sessions from a second file, matched by id."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ser_gan.errors import InputError
from ser_gan.names import UtteranceIndex, UtteranceName
from ser_gan.table_files.number_text import read_seconds
from ser_gan.table_files.row_facts import id_columns, row_fields
from ser_gan.table_files.sheet import read_roles
from ser_gan.tables import Table


def join_labels(table: Table, labels_file: Path) -> Table:
    """The file's values replace the table's. A row that it does not list keeps what it had, or gets ""."""
    text, lines, _ = read_roles(labels_file)
    names, fields = id_columns(text), row_fields(labels_file, text)
    if not names or not fields:
        raise InputError(f"{labels_file}: needs a column id or file, and one of label, speaker and session.")
    starts = read_seconds(labels_file, "start", text.get("start", [""] * len(lines)), lines)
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
            f"{labels_file}: none of its ids (such as {names[0][0]}) is in {table.name} (such as {table.ids[0]})."
        )

    for field, cells in fields.items():
        old = getattr(table, field)
        fields[field] = np.where(matches >= 0, cells[matches], cells.dtype.type() if old is None else old)
    return replace(table, **fields)
