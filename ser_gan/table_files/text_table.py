"""What CSV, TSV and ARFF share: rows of text to features, and back."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ser_gan.table_files.cells import is_missing
from ser_gan.table_files.contents import Contents, Kind, row_columns
from ser_gan.table_files.limits import check_size
from ser_gan.table_files.number_text import NumberReader, looks_like_a_number
from ser_gan.table_files.sheet import Sheet, count_rows
from ser_gan.tables import Table

_SAMPLE_ROWS = 20
_ROWS_PER_WRITE = 1024


def kinds_in(sheet: Sheet) -> list[Kind]:
    """Tells the columns of numbers from those of text, by the first rows."""
    sample = [cells for _, cells in islice(sheet.rows(), _SAMPLE_ROWS)]
    return ["numbers" if sum(_vote(cells[at]) for cells in sample) > 0 else "text" for at in range(len(sheet.header))]


def load_text(
    path: Path, sheet: Sheet, textual: Collection[int], numeric: Sequence[int], doubtful: Collection[int]
) -> Contents:
    """Reads the given columns in one pass."""
    most_rows = count_rows(path, sheet.comment)
    check_size(path, most_rows - 1, len(sheet.header))
    names = [sheet.header[at] for at in numeric]
    features = np.empty((most_rows, len(numeric)), np.float32)
    text: dict[int, list[str]] = {at: [] for at in textual}
    lines: list[int] = []
    votes: Counter[int] = Counter()
    numbers = NumberReader(path)
    with np.errstate(over="ignore"):  # becomes infinite, which is refused by row and column
        for line, cells in sheet.rows():
            features[len(lines)] = numbers.read(line, names, [cells[at] for at in numeric])
            lines.append(line)
            for at in textual:
                text[at].append(cells[at])
            for at in doubtful:
                votes[at] += _vote(cells[at])
    numbers.check_unambiguous()
    tidied = {at: sheet.tidy(cells) for at, cells in text.items()}
    return Contents(tidied, lines, features[: len(lines)], [at for at in doubtful if votes[at] > 0])


def _vote(cell: str) -> int:
    """For or against a column of numbers. Numbers count double, so that a doubtful column is reported."""
    return 2 if looks_like_a_number(cell) else 0 if is_missing(cell) else -1


def text_rows(
    batches: Iterable[Table], separator: str, quote: Callable[[str], str]
) -> Iterator[tuple[dict[str, str], str]]:
    """Yields each row's text by column, and its features in the shortest digits that give back the same float32."""
    for batch in batches:
        for first in range(0, len(batch), _ROWS_PER_WRITE):
            part = batch.take(np.arange(first, min(first + _ROWS_PER_WRITE, len(batch))))
            cells = {
                name: [str(cell).lower() if name == "synthetic" else quote(cell) for cell in column.tolist()]
                for name, column in row_columns(part).items()
            }
            for row, numbers in enumerate(_number_lines(part, separator)):
                yield {name: column[row] for name, column in cells.items()}, numbers


def _number_lines(table: Table, separator: str) -> Sequence[str]:
    by_column = np.ascontiguousarray(table.features.T, np.float32)
    buffer = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    pyarrow.csv.write_csv(pa.table(list(by_column), names=table.feature_names), buffer, options)
    return buffer.getvalue().to_pybytes().decode().splitlines()
