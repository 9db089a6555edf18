"""CSV and TSV feature tables, as written by SMILExtract, the opensmile package, pandas and Excel."""

from collections.abc import Iterable
from pathlib import Path

from ser_gan.table_files.cells import escape_cell, unescape_cell
from ser_gan.table_files.contents import Contents, row_columns
from ser_gan.table_files.sheet import open_sheet
from ser_gan.table_files.text_table import contents_of, text_rows
from ser_gan.tables import Table


def read(path: Path) -> Contents:
    contents = contents_of(path, open_sheet(path))
    files = contents.text.get("file", [])
    if files and all(len(name) > 1 and name[0] == name[-1] == "'" for name in files):  # SMILExtract's quotes
        contents.text["file"] = [name[1:-1] for name in files]
    contents.text = {role: list(map(unescape_cell, cells)) for role, cells in contents.text.items()}
    return contents


def write(path: Path, first: Table, batches: Iterable[Table], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(separator.join([*row_columns(first), *map(_quote, first.feature_names)]) + "\n")
        stream.writelines(text_rows(batches, separator, _quote))


def _quote(text: str) -> str:
    return '"' + escape_cell(text).replace('"', '""') + '"'
