"""Opens and writes a file in the format that its name gives."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from ser_gan.errors import InputError, some_of
from ser_gan.runtime.files import atomic_path, check_room
from ser_gan.table_files import arff, delimited, parquet
from ser_gan.table_files.cells import repeated_items
from ser_gan.table_files.limits import check_limits
from ser_gan.table_files.table_file import TableFile
from ser_gan.table_files.text_table import read_lines
from ser_gan.tables import ROW_FIELDS, Table

PARQUET_ENDINGS = (".parquet", ".pq")
TABLE_ENDINGS = (*PARQUET_ENDINGS, ".csv", ".tsv", ".txt", ".arff")
_WRITERS: dict[str, Callable[[Path, Table, pa.Schema, Iterable[pa.Table]], None]] = {
    ".parquet": parquet.write,
    ".csv": delimited.write,
    ".tsv": partial(delimited.write, separator="\t"),
    ".arff": arff.write,
}
_CELLS_PER_BLOCK = 8_000_000


def open_table(path: str | Path, expected: Collection[str]) -> TableFile:
    """Opens a table of features, which must have a table's ending."""
    if Path(path).suffix.lower() not in TABLE_ENDINGS and os.path.exists(path):  # noqa: PTH110 (Path's can raise)
        raise InputError(f"{path}: is not a table. Its name must end in {', '.join(TABLE_ENDINGS)}.")
    return open_file(path, expected)


def open_file(path: str | Path, expected: Collection[str]) -> TableFile:
    """Opens a table, a labels file or a manifest. The `expected` names help to find a CSV file's header."""
    path = Path(path)
    ending = path.suffix.lower()
    try:
        if ending in PARQUET_ENDINGS:
            return parquet.open_file(path)
        # SMILExtract's -O writes ARFF whatever the file is called.
        first_line = next((line for line in read_lines(path) if line.strip() and line[0] != "%"), "")
        is_arff = ending == ".arff" or first_line.lower().startswith("@relation")
        return arff.open_file(path) if is_arff else delimited.open_file(path, expected)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def write_table(path: str | Path, batches: Iterable[Table]) -> None:
    """Streams batches that have the same columns to one file, which is either whole or absent."""
    path, batches = Path(path), iter(batches)
    check_table_name(path)
    first = next(batches, None)
    if first is None:
        raise InputError(f"{path}: there are no rows to write.")
    schema = _as_arrow([first.take(np.arange(0))]).schema
    if repeated := repeated_items(schema.names):
        raise InputError(f"{path}: was not written, as more than one column is named {some_of(repeated)}.")
    with atomic_path(path) as temporary:
        _WRITERS[path.suffix.lower()](temporary, first, schema, _blocks(path, schema.names, chain([first], batches)))


def check_table_name(path: str | Path) -> None:
    """Refuses, before any long work, a name that gives no format to write."""
    if Path(path).suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(_WRITERS)}.")


def check_table_fits(path: Path, rows: int, columns: int, other_bytes: int = 0) -> None:
    """Refuses, before any long work, a table past the limits or the free disk. ARFF's rows are there twice."""
    check_limits(path, rows, columns)
    check_room(path, other_bytes + rows * columns * {".parquet": 4, ".arff": 24}.get(path.suffix.lower(), 12))


def _blocks(path: Path, names: list[str], batches: Iterable[Table]) -> Iterator[pa.Table]:
    """Checks the batches, joins small ones and cuts large ones: in Parquet, a block costs a footer entry per column."""
    parts: list[Table] = []
    cells = 0
    for batch in batches:
        if [*_row_columns(batch), *batch.feature_names] != names:
            raise ValueError(f"{path}: the batches differ in their columns.")
        if not np.isfinite(batch.features).all():
            raise InputError(f"{path}: was not written, as some values are NaN or infinite.")
        step = max(1, _CELLS_PER_BLOCK // len(batch.feature_names))
        for first in range(0, len(batch), step):
            parts.append(batch.take(np.arange(first, min(first + step, len(batch)))))
            cells += parts[-1].features.size
            if cells >= 0.9 * _CELLS_PER_BLOCK:
                yield _as_arrow(parts)
                parts, cells = [], 0
    if parts:
        yield _as_arrow(parts)


def _row_columns(table: Table) -> list[str]:
    return [name for name, field in ROW_FIELDS.items() if getattr(table, field) is not None]


def _as_arrow(parts: list[Table]) -> pa.Table:
    names, columns = _row_columns(parts[0]), []
    for name in names:
        cells = np.concatenate([getattr(part, ROW_FIELDS[name]) for part in parts])
        columns.append(pa.array(cells.tolist(), pa.bool_() if name == "synthetic" else pa.string()))
    by_column = np.ascontiguousarray(np.concatenate([part.features for part in parts]).T, np.float32)
    return pa.table([*columns, *by_column], [*names, *parts[0].feature_names])
