"""What CSV, TSV and ARFF share: rows of text to features, and back."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ser_gan.errors import InputError
from ser_gan.table_files.cells import is_missing
from ser_gan.table_files.columns import sort_columns
from ser_gan.table_files.contents import Contents, row_columns
from ser_gan.table_files.limits import check_size
from ser_gan.table_files.number_text import NumberReader, looks_like_a_number
from ser_gan.table_files.sheet import Sheet, count_rows
from ser_gan.tables import Table

_SAMPLE_ROWS = 20
_ROWS_PER_WRITE = 1024


def contents_of(path: Path, sheet: Sheet, declared_text: Collection[int] = ()) -> Contents:
    """Columns that hold mostly numbers are features. Other columns without a role are left out."""
    most_rows = count_rows(path)
    check_size(path, most_rows - 1, len(sheet.header))
    columns = sort_columns(path, sheet.header)
    candidates = [at for at in columns.candidates if at not in declared_text]
    sample = list(islice(sheet.rows, _SAMPLE_ROWS))
    numeric = [at for at in candidates if sum(_vote(cells[at]) for _, cells in sample) > 0]
    left_out = sorted(set(candidates) - set(numeric))
    names = [sheet.header[at] for at in numeric]

    features = np.empty((most_rows, len(numeric)), np.float32)
    text: dict[str, list[str]] = {role: [] for role in columns.roles}
    lines: list[int] = []
    votes: Counter[int] = Counter()
    numbers = NumberReader(path)
    with np.errstate(over="ignore"):  # becomes infinite, which is refused by row and column
        for line, cells in chain(sample, sheet.rows):
            features[len(lines)] = numbers.read(line, names, [cells[at] for at in numeric])
            lines.append(line)
            for role, at in columns.roles.items():
                text[role].append(cells[at])
            for at in left_out:
                votes[at] += _vote(cells[at])
    numbers.check_unambiguous()
    for at in left_out:
        if votes[at] > 0:
            raise InputError(f"{path}: column {sheet.header[at]} holds numbers, but not in its first rows.")
    return Contents(text, lines, names, features[: len(lines)])


def _vote(cell: str) -> int:
    """For or against a column of numbers. Numbers count double, so that a doubtful column is reported."""
    return 2 if looks_like_a_number(cell) else 0 if is_missing(cell) else -1


def text_rows(batches: Iterable[Table], separator: str, quote: Callable[[str], str]) -> Iterator[str]:
    """One line for each row, with the shortest digits that give back the same float32."""
    for batch in batches:
        for first in range(0, len(batch), _ROWS_PER_WRITE):
            part = batch.take(np.arange(first, min(first + _ROWS_PER_WRITE, len(batch))))
            cells = [
                [str(cell).lower() if name == "synthetic" else quote(cell) for cell in column.tolist()]
                for name, column in row_columns(part).items()
            ]
            for row in zip(*cells, _number_lines(part, separator), strict=True):
                yield separator.join(row) + "\n"


def _number_lines(table: Table, separator: str) -> Sequence[str]:
    by_column = np.ascontiguousarray(table.features.T, np.float32)
    buffer = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    pyarrow.csv.write_csv(pa.table(list(by_column), names=table.feature_names), buffer, options)
    return buffer.getvalue().to_pybytes().decode().splitlines()
