"""CSV and TSV files, as written by SMILExtract, the opensmile package, pandas, Excel and us."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from ser_gan.table_files.cells import escape_cell, unescape_cell
from ser_gan.table_files.contents import Kind, TableFile, row_columns
from ser_gan.table_files.sheet import open_exact_sheet, open_sheet
from ser_gan.table_files.text_lines import read_lines
from ser_gan.table_files.text_table import kinds_in, load_text, text_rows
from ser_gan.tables import ROW_FIELDS, Table

# CSV has no place for a record, but other programs quote all names or only those that need it. We quote the
# features' names alone, and each row's text.
_OUR_START = re.compile(
    rf"(?P<bare>id(?=(?P<separator>[,\t]))(?:(?P=separator)(?:{'|'.join(ROW_FIELDS)}))*+)"
    r'(?:(?P=separator)(?:"[^"]*+")++)++\r?\n"'
)


def open_file(path: Path, expected: Collection[str]) -> TableFile:
    """Reads the header and looks at the first rows."""
    if ours := _OUR_START.match("".join(islice(read_lines(path), 2))):
        sheet = open_exact_sheet(path, ours["separator"])
        described = len(ours["bare"].split(ours["separator"]))
        kinds: list[Kind] = ["other" if at < described else "numbers" for at in range(len(sheet.header))]
    else:
        sheet = open_sheet(path, expected)
        kinds = kinds_in(sheet)
    load = partial(load_text, path, replace(sheet, tidy=partial(_tidied, bool(ours))))
    return TableFile(path, sheet.header, kinds, load, is_ours=bool(ours))


def _tidied(is_ours: bool, cells: list[str]) -> list[str]:
    if not is_ours and all(len(cell) > 1 and cell[0] == cell[-1] == "'" for cell in cells):  # SMILExtract's quotes
        cells = [cell[1:-1] for cell in cells]
    return list(map(unescape_cell, cells))


def write(path: Path, first: Table, batches: Iterable[Table], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(separator.join([*row_columns(first), *map(_quote, first.feature_names)]) + "\n")
        for cells, numbers in text_rows(batches, separator, _quote):
            stream.write(separator.join([*cells.values(), numbers]) + "\n")


def _quote(text: str) -> str:
    return '"' + escape_cell(text).replace('"', '""') + '"'
