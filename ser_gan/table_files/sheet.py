"""Rows of text under a header, from a CSV or TSV file as people and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files.cells import unescape_cell
from ser_gan.table_files.columns import names_a_role, sort_columns
from ser_gan.table_files.limits import check_size
from ser_gan.table_files.number_text import looks_like_a_number
from ser_gan.table_files.text_lines import read_lines

Row = tuple[int, list[str]]  # the line number and the cells

_SEPARATORS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_SAMPLE_ROWS = 30
_SUMMARY_ROW = re.compile(r"\s*((grand |sub)?totals?|sum|average|mean):?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: Iterator[Row]  # each as wide as the header


def open_sheet(path: Path) -> Sheet:
    """Finds the separator and the header. Titles, empty rows and repeated headers are passed over."""
    separator = max(_SEPARATORS, key=lambda candidate: _fit(_sample(path, candidate)))
    sample = _sample(path, separator)
    if not sample:
        next(_rows(path, separator), None)  # raises if the cause is broken quoting
        raise InputError(f"{path}: is empty.")
    at = _header_position(sample)
    header = [cell.strip() for cell in sample[at]]
    numbers = [name for name in header if looks_like_a_number(name)]
    is_data = 2 * len(numbers) > len(header) or (numbers and not any(map(names_a_role, header)))
    if is_data and not _count_columns(numbers):
        raise InputError(f"{path}: has no header. The first row must name the columns.")
    rows = _below(path, header, islice(_rows(path, separator), at + 1, None))
    return Sheet([unescape_cell(name) for name in header], rows)


def read_roles(path: Path) -> tuple[dict[str, list[str]], list[int], list[str]]:
    """Of a manifest or a labels file: the cells by role, each row's line, and the other columns' names."""
    sheet = open_sheet(path)
    roles = sort_columns(path, sheet.header).roles
    check_size(path, count_rows(path), len(roles))
    text: dict[str, list[str]] = {role: [] for role in roles}
    lines = []
    for line, cells in sheet.rows:
        lines.append(line)
        for role, at in roles.items():
            text[role].append(unescape_cell(cells[at]))
    if not lines:
        raise InputError(f"{path}: has no rows.")
    return text, lines, [name for at, name in enumerate(sheet.header) if name and at not in roles.values()]


def count_rows(path: Path) -> int:
    """An upper bound, found without parsing."""
    return sum(1 for line in read_lines(path) if not line.isspace())


def _rows(path: Path, separator: str) -> Iterator[Row]:
    # A lax reader would let one stray quote swallow the rest of the file.
    reader = csv.reader(read_lines(path), delimiter=separator, skipinitialspace=True, strict=True)
    first_line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) and not cells[0].startswith("```"):  # a Markdown fence
                yield first_line, cells
            first_line = reader.line_num + 1
    except csv.Error as error:
        raise _QuotingError(f"{path}: line {first_line:,} has broken quoting or a huge cell: {error}.") from error


class _QuotingError(InputError):
    pass


def _sample(path: Path, separator: str) -> list[list[str]]:
    """The first rows, as far as they can be read with this separator."""
    sample = []
    try:
        for _, cells in islice(_rows(path, separator), _SAMPLE_ROWS):
            sample.append(cells)
    except _QuotingError:
        pass
    return sample


def _fit(sample: list[list[str]]) -> tuple[bool, int]:
    """Whether a separator gives a header with known names, and how many rows of one width."""
    if not sample:
        return False, -1
    header = sample[_header_position(sample)]
    widths = Counter(map(len, sample))
    return any(map(names_a_role, header)), widths[len(header)] if len(header) > 1 else 0


def _header_position(sample: list[list[str]]) -> int:
    """The first full row, or a later one with known names that no row of numbers precedes."""
    filled = [sum(1 for cell in cells if cell.strip()) for cells in sample]
    full = [at for at, count in enumerate(filled) if 2 * count > max(filled)]
    for at in range(len(sample)):
        if sum(map(names_a_role, sample[at])) >= (1 if at in full else 2):
            return at
        if at in full and any(map(looks_like_a_number, sample[at])):
            break
    return full[0]


def _count_columns(names: list[str]) -> bool:
    """pandas names an array's columns 0, 1, 2 and so on."""
    return any(names == [str(first + at) for at in range(len(names))] for first in (0, 1))


def _below(path: Path, header: list[str], rows: Iterable[Row]) -> Iterator[Row]:
    width = len(header)
    for line, cells in rows:
        if cells[0].strip() == header[0] and [cell.strip() for cell in cells] == header:
            continue
        if _SUMMARY_ROW.fullmatch(cells[0]):
            raise InputError(f"{path}: line {line:,} is a summary row ({cells[0].strip()}). Remove it.")
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{path}: line {line:,} has {len(cells):,} cells, but the header has {width:,}. "
                "Quote cells that contain the separator, and keep one feature set to a file."
            )
        yield line, cells[:width] + [""] * (width - len(cells))
