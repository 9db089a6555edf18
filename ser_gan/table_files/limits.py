"""The largest table that is read."""

from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.runtime.memory import FreeMemory

MAX_ROWS = 5_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 2_000_000_000  # 8 GB as float32; TED-LIUM 3 with ComParE's features has 1.7 billion
MAX_TEXT_LENGTH = 500  # of an id, a label, a speaker or a session
MAX_LINE_LENGTH = 5_000_000


def check_limits(path: Path, rows: int, columns: int) -> None:
    """Refuses a table with too many rows, columns or cells."""
    sizes = (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (rows * columns, MAX_CELLS, "cells")
    for count, limit, unit in sizes:
        if count > limit:
            raise InputError(f"{path}: {count:,} {unit} are more than the limit of {limit:,}.")


def check_size(path: Path, rows: int, columns: int) -> None:
    """Refuses a table that is past a limit or cannot fit in the free memory, before it is loaded."""
    check_limits(path, rows, columns)
    FreeMemory.now().check(path, 4 * rows * columns)
