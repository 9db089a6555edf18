"""Rows of text under a header, from a CSV or TSV file as people and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files.cells import unescape_cell
from ser_gan.table_files.choosing import plain_name
from ser_gan.table_files.columns import names_a_role
from ser_gan.table_files.number_text import looks_like_a_number
from ser_gan.table_files.text_lines import read_lines

Row = tuple[int, list[str]]  # the line number and the cells

_SEPARATORS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_SAMPLE_ROWS = 30
_SUMMARY_ROW = re.compile(r"\s*((grand |sub)?totals?|sum|average|mean):?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """The text of a CSV, TSV or ARFF file."""

    header: list[str]
    rows: Callable[[], Iterator[Row]]  # starts a pass over the rows, each as wide as the header
    tidy: Callable[[list[str]], list[str]] = list  # undoes the format's escapes in a column of text
    comment: tuple[str, ...] = ()  # how lines that are no rows begin


def open_sheet(path: Path, expected: Collection[str]) -> Sheet:
    """Finds the separator and the header. Titles, empty rows and repeated headers are passed over."""
    wanted = {plain_name(name) for name in expected if not looks_like_a_number(name)} - {""}

    def is_known(name: str) -> bool:
        return names_a_role(name) or plain_name(name) in wanted

    separator = max(_SEPARATORS, key=lambda candidate: _fit(_sample(path, candidate), is_known))
    sample = _sample(path, separator)
    if not sample:
        next(_rows(path, separator), None)  # raises if the cause is broken quoting
        raise InputError(f"{path}: is empty.")
    at = _header_position(sample, is_known)
    header = [cell.strip() for cell in sample[at]]
    numbers = [name for name in header if looks_like_a_number(name)]
    is_data = 2 * len(numbers) > len(header) or (numbers and not any(map(is_known, header)))
    is_expected = set(numbers) <= set(expected) or any(plain_name(name) in wanted for name in header)
    if is_data and not is_expected and not _count_columns(numbers):
        raise InputError(f"{path}: has no header. The first row must name the columns.")
    return Sheet(
        [unescape_cell(name) for name in header],
        lambda: _without_summary(path, _below(path, header, islice(_rows(path, separator), at + 1, None))),
    )


def open_exact_sheet(path: Path, separator: str) -> Sheet:
    """Opens a file whose first row is its header, and whose other rows are all data."""
    _, header = next(_records(path, separator))
    bare = [name.strip() for name in header]
    return Sheet(list(map(unescape_cell, header)), lambda: _below(path, bare, _records(path, separator)))


def count_rows(path: Path, comment: tuple[str, ...]) -> int:
    """An upper bound, found without parsing."""
    return sum(1 for line in read_lines(path) if not line.isspace() and not line.startswith(comment))


def _rows(path: Path, separator: str) -> Iterator[Row]:
    return (row for row in _records(path, separator) if not row[1][0].startswith("```"))  # a Markdown fence


def _records(path: Path, separator: str) -> Iterator[Row]:
    # A lax reader would let one stray quote swallow the rest of the file.
    reader = csv.reader(read_lines(path), delimiter=separator, skipinitialspace=True, strict=True)
    first_line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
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


def _fit(sample: list[list[str]], is_known: Callable[[str], bool]) -> tuple[bool, int]:
    """Whether a separator gives a header with known names, and how many rows of one width."""
    if not sample:
        return False, -1
    header = sample[_header_position(sample, is_known)]
    widths = Counter(map(len, sample))
    return any(map(is_known, header)), widths[len(header)] if len(header) > 1 else 0


def _header_position(sample: list[list[str]], is_known: Callable[[str], bool]) -> int:
    """The first full row, or a later one with known names that no row of numbers precedes."""
    filled = [sum(1 for cell in cells if cell.strip()) for cells in sample]
    full = [at for at, count in enumerate(filled) if 2 * count > max(filled)]
    for at in range(len(sample)):
        if sum(map(is_known, sample[at])) >= (1 if at in full else 2):
            return at
        if at in full and any(map(looks_like_a_number, sample[at])):
            break
    return full[0]


def _count_columns(names: list[str]) -> bool:
    """pandas names an array's columns 0, 1, 2 and so on."""
    return any(names == [str(first + at) for at in range(len(names))] for first in (0, 1))


def _without_summary(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if _SUMMARY_ROW.fullmatch(cells[0]):
            raise InputError(f"{path}: line {line:,} is a summary row ({cells[0].strip()}). Remove it.")
        yield line, cells


def _below(path: Path, header: list[str], rows: Iterable[Row]) -> Iterator[Row]:
    width = len(header)
    for line, cells in rows:
        if cells[0].strip() == header[0] and [cell.strip() for cell in cells] == header:
            continue
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{path}: line {line:,} has {len(cells):,} cells, but the header has {width:,}. "
                "Quote cells that contain the separator, and keep one feature set to a file."
            )
        yield line, cells[:width] + [""] * (width - len(cells))
