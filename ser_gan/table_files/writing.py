"""Tables to a file that is either whole or absent."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.runtime.files import atomic_path
from ser_gan.table_files import arff, delimited, parquet
from ser_gan.table_files.cells import repeated_items
from ser_gan.table_files.contents import row_columns
from ser_gan.tables import Table

_Writer = Callable[[Path, Table, Iterable[Table]], None]
_WRITERS: dict[str, _Writer] = {
    ".parquet": parquet.write,
    ".csv": partial(delimited.write, separator=","),
    ".tsv": partial(delimited.write, separator="\t"),
    ".arff": arff.write,
}


def write_table(path: str | Path, batches: Iterable[Table]) -> None:
    """Streams batches that have the same columns to one file, in the format of its ending."""
    path = Path(path)
    write = _writer_for(path)
    batches = iter(batches)
    first = next(batches, None)
    if first is None:
        raise InputError(f"{path}: there are no rows to write.")
    with atomic_path(path) as temporary:
        write(temporary, first, _checked(path, first, chain([first], batches)))


def _checked(path: Path, first: Table, batches: Iterable[Table]) -> Iterator[Table]:
    columns = (*row_columns(first), *first.feature_names)
    if repeated := repeated_items(columns):
        raise InputError(f"{path}: was not written, as more than one column is named {some_of(repeated)}.")
    for batch in batches:
        if (*row_columns(batch), *batch.feature_names) != columns:
            raise ValueError(f"{path}: the batches differ in their columns.")
        if not np.isfinite(batch.features).all():
            raise InputError(f"{path}: was not written, as some values are NaN or infinite.")
        yield batch


def check_table_name(path: str | Path) -> None:
    """Refuses, before any long work, a name that gives no format to write."""
    _writer_for(Path(path))


def bytes_per_value(path: str | Path) -> int:
    """About the disk that one feature value takes while a table is written. ARFF's rows are there twice."""
    return {".parquet": 4, ".arff": 24}.get(Path(path).suffix.lower(), 12)


def _writer_for(path: Path) -> _Writer:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]
