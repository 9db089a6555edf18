"""CSV and TSV files, as written by SMILExtract, the opensmile package, pandas, spreadsheets, people and us.

The csv module splits the rows, since pandas and Arrow pass over broken quoting and do not give a row's line.
"""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from ser_gan.errors import InputError
from ser_gan.table_files.cells import escape_cell, looks_like_a_number, unescape_cell
from ser_gan.table_files.columns import names_a_role, plain_name
from ser_gan.table_files.table_file import Kind, TableFile
from ser_gan.table_files.text_table import Row, TextTable, read_lines
from ser_gan.tables import ROW_FIELDS, Table

# CSV has no place for a record, but other programs quote all names or only those that need it. We quote the
# features' names alone, and each row's text.
_OUR_START = re.compile(
    rf"(?P<bare>id(?=(?P<separator>[,\t]))(?:(?P=separator)(?:{'|'.join(ROW_FIELDS)}))*+)"
    r'(?:(?P=separator)(?:"[^"]*+")++)++\r?\n"'
)
_SEPARATORS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_SAMPLE_ROWS = 30
_SUMMARY_ROW = re.compile(r"\s*((grand |sub)?totals?|sum|average|mean):?\s*", re.IGNORECASE)


class _QuotingError(InputError):
    """The quotes make no sense, at least with this separator."""


def open_file(path: Path, expected: Collection[str]) -> TableFile:
    """Reads the header and looks at the first rows."""
    ours = _OUR_START.match("".join(islice(read_lines(path), 2)))
    if ours:
        separator = ours["separator"]
        line, header = next(_records(path, separator))
    else:
        separator, line, header = _find_header(path, expected)
    rows = partial(_rows, path, separator, line, [name.strip() for name in header], bool(ours))
    table = TextTable(path, list(map(unescape_cell, header)), line, rows, partial(_tidied, bool(ours)))
    if not ours:
        return TableFile(path, table.names, table.kinds(), table.load)
    kinds: list[Kind] = ["other" if at <= ours["bare"].count(separator) else "numbers" for at in range(len(header))]
    return TableFile(path, table.names, kinds, table.load, is_ours=True)


def _find_header(path: Path, expected: Collection[str]) -> tuple[str, int, list[str]]:
    """Returns the separator, and the header's line and names."""
    wanted = {plain_name(name) for name in expected if not looks_like_a_number(name)} - {""}

    def is_known(name: str) -> bool:
        return names_a_role(name) or plain_name(name) in wanted

    # The separator that gives a header with known names wins, and then the one with the most rows of its width.
    candidates = []
    for separator in _SEPARATORS:
        sample: list[Row] = []
        with suppress(_QuotingError):
            sample.extend(islice(_records(path, separator), _SAMPLE_ROWS))
        if sample:
            line, cells = _header_among(sample, is_known)
            fit = any(map(is_known, cells)), sum(len(row) == len(cells) > 1 for _, row in sample)
            candidates.append((fit, separator, line, [cell.strip() for cell in cells]))
    if not candidates:
        next(_records(path, _SEPARATORS[0]), None)  # raises if the cause is broken quoting
        raise InputError(f"{path}: is empty.")
    _, separator, line, header = max(candidates, key=lambda candidate: candidate[0])

    numbers = [name for name in header if looks_like_a_number(name)]
    is_data = 2 * len(numbers) > len(header) or (numbers and not any(map(is_known, header)))
    is_expected = set(numbers) <= set(expected) or any(plain_name(name) in wanted for name in header)
    is_counting = any(numbers == [str(first + at) for at in range(len(numbers))] for first in (0, 1))  # as pandas does
    if is_data and not is_expected and not is_counting:
        raise InputError(f"{path}: has no header. The first row must name the columns.")
    return separator, line, header


def _header_among(sample: list[Row], is_known: Callable[[str], bool]) -> Row:
    """Returns the first full row, or a later one with known names that no row of numbers precedes."""
    filled = {line: sum(1 for cell in cells if cell.strip()) for line, cells in sample}
    full = [row for row in sample if 2 * filled[row[0]] > max(filled.values())]
    for row in sample:
        if sum(map(is_known, row[1])) >= (1 if row in full else 2):
            return row
        if row in full and any(map(looks_like_a_number, row[1])):
            break
    return full[0]


def _records(path: Path, separator: str, is_ours: bool = False) -> Iterator[Row]:
    """Yields the rows that are neither empty nor a Markdown fence."""
    # A lax reader would let one stray quote swallow the rest of the file.
    reader = csv.reader(read_lines(path), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and (is_ours or not cells[0].startswith("```")):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _QuotingError(f"{path}: line {line:,} has broken quoting or a huge cell: {error}.") from error


def _rows(path: Path, separator: str, header_line: int, header: list[str], is_ours: bool) -> Iterator[Row]:
    width = len(header)
    for line, cells in _records(path, separator, is_ours):
        if line <= header_line or (cells[0].strip() == header[0] and list(map(str.strip, cells)) == header):
            continue
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{path}: line {line:,} has {len(cells):,} cells, but the header has {width:,}. "
                "Quote cells that contain the separator, and keep one feature set to a file."
            )
        if not is_ours and _SUMMARY_ROW.fullmatch(cells[0]):
            raise InputError(f"{path}: line {line:,} is a summary row ({cells[0].strip()}). Remove it.")
        cells[width:] = [""] * (width - len(cells))
        yield line, cells


def _tidied(is_ours: bool, cells: list[str]) -> list[str]:
    if not is_ours and all(len(cell) > 1 and cell[0] == cell[-1] == "'" for cell in cells):  # SMILExtract's quotes
        cells = [cell[1:-1] for cell in cells]
    return list(map(unescape_cell, cells))


def write(path: Path, first: Table, schema: pa.Schema, blocks: Iterable[pa.Table], separator: str = ",") -> None:
    """Writes all text in quotes, and each feature in the shortest digits that give back the same float32."""
    quoted = ['"' + escape_cell(name).replace('"', '""') + '"' for name in first.feature_names]
    with path.open("wb") as stream:
        stream.write((separator.join([*schema.names[: -len(quoted)], *quoted]) + "\n").encode())
        for block in blocks:
            columns = [
                pa.array(map(escape_cell, column.to_pylist())) if column.type == pa.string() else column
                for column in block.columns
            ]
            options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
            pyarrow.csv.write_csv(pa.table(columns, schema=schema), stream, options)
