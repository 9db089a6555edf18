"""What CSV, TSV and ARFF share: from lines of text to columns."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from ser_gan.errors import InputError
from ser_gan.table_files.cells import NumberReader, is_missing, looks_like_a_number
from ser_gan.table_files.limits import MAX_LINE_LENGTH, check_size
from ser_gan.table_files.table_file import Contents, Kind

Row = tuple[int, list[str]]  # the line number and the cells

_SAMPLE_ROWS = 20
_CELLS_PER_READ = 20_000


def read_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a user's text file, with their endings."""
    not_text = f"{path}: is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as CSV UTF-8)."
    with path.open(encoding="utf-8-sig", newline="") as stream:
        try:
            while line := stream.readline(MAX_LINE_LENGTH + 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{path}: a line is longer than {MAX_LINE_LENGTH:,} characters.")
                if "\0" in line:
                    raise InputError(not_text)
                yield line
        except UnicodeDecodeError as error:
            raise InputError(not_text) from error


@dataclass(frozen=True)
class TextTable:
    """The rows below the header of a CSV, TSV or ARFF file."""

    path: Path
    names: list[str]
    header_line: int
    rows: Callable[[], Iterator[Row]]  # starts a pass over the rows, each as wide as the header
    tidy: Callable[[list[str]], list[str]] = list  # undoes the format's escapes in a column of text
    comment: tuple[str, ...] = ()  # how lines that are no rows begin

    def kinds(self) -> list[Kind]:
        """Tells the columns of numbers from those of text, by the first rows."""
        sample = [cells for _, cells in islice(self.rows(), _SAMPLE_ROWS)]
        return ["numbers" if sum(_vote(row[at]) for row in sample) > 0 else "text" for at in range(len(self.names))]

    def load(self, textual: Collection[int], numeric: Sequence[int], doubtful: Collection[int]) -> Contents:
        """Reads the given columns, once a count of the lines has shown that they fit."""
        below = islice(read_lines(self.path), self.header_line, None)
        most_rows = sum(not line.isspace() and not line.startswith(self.comment) for line in below)
        check_size(self.path, most_rows, len(self.names))
        features = np.empty((most_rows, len(numeric)), np.float32)
        text: dict[int, list[str]] = {at: [] for at in textual}
        lines: list[int] = []
        votes: Counter[int] = Counter()
        rows, numbers = self.rows(), NumberReader(self.path, pa.float32())
        names, positions = [self.names[at] for at in numeric], np.array(numeric, int)
        while block := dict(islice(rows, 1 + _CELLS_PER_READ // len(self.names))):
            cells = np.array(list(block.values()), object)
            values = numbers.read(list(block), names, cells.take(positions, axis=1).ravel())
            features[len(lines) : len(lines) + len(block)] = values.reshape(len(block), len(names))
            lines += block
            votes.update({at: sum(map(_vote, cells[:, at])) for at in doubtful})
            for at in textual:
                text[at].extend(cells[:, at])
        numbers.check_unambiguous()
        tidied = {at: self.tidy(column) for at, column in text.items()}
        return Contents(tidied, lines, features[: len(lines)], [at for at in doubtful if votes[at] > 0])


def _vote(cell: str) -> int:
    """Votes for or against a column of numbers. Numbers count double, so that a doubtful column is reported."""
    return 2 if looks_like_a_number(cell) else 0 if is_missing(cell) else -1
