"""What the formats have in common, between a file's syntax and a checked table."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ser_gan.tables import ROW_FIELDS, Table

# "text" may yet turn out to hold numbers. "classes" are declared as categories, and "other" as anything else.
Kind = Literal["numbers", "text", "classes", "other"]


@dataclass(frozen=True)
class Contents:
    """The cells of some of a file's columns, parsed but not yet checked. Columns are given by position."""

    text: dict[int, list[str]]
    lines: Sequence[int]  # each row's line in the file, for messages
    numbers: np.ndarray  # float32, with NaN for an empty cell
    hidden_numbers: list[int]  # the doubtful columns that hold mostly numbers


@dataclass(frozen=True)
class TableFile:
    """A file whose header has been read. `load` takes the columns of text, of numbers, and those in doubt."""

    path: Path
    names: list[str]
    kinds: list[Kind]
    load: Callable[[Collection[int], Sequence[int], Collection[int]], Contents]
    is_ours: bool = False  # as `write_table` left it: its numbers are features, and its text is meant as written
    facts: dict[str, Any] = field(default_factory=dict)  # corpus, feature_set and sample_rate, if recorded
    has_nulls: bool = False  # whether the format has its own mark for a missing value

    def holding(self, kind: Kind) -> list[int]:
        """Returns the positions of the columns of one kind."""
        return [at for at, held in enumerate(self.kinds) if held == kind]


def row_columns(table: Table) -> dict[str, np.ndarray]:
    """The columns that are written beside the features."""
    columns = {column: getattr(table, attribute) for column, attribute in ROW_FIELDS.items()}
    return {column: cells for column, cells in columns.items() if cells is not None}
