"""What the formats have in common, between a file's syntax and a checked table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ser_gan.tables import ROW_FIELDS, Table


@dataclass
class Contents:
    """A file's cells, parsed but not yet checked."""

    text: dict[str, list[str]]  # role -> cells
    lines: Sequence[int]  # each row's line in the file, for messages
    feature_names: list[str]
    features: np.ndarray  # float32, with NaN for an empty cell
    facts: dict[str, Any] = field(default_factory=dict)  # corpus, feature_set and sample_rate, if recorded


def row_columns(table: Table) -> dict[str, np.ndarray]:
    """The columns that are written before the features."""
    columns = {column: getattr(table, attribute) for column, attribute in ROW_FIELDS.items()}
    return {column: cells for column, cells in columns.items() if cells is not None}
