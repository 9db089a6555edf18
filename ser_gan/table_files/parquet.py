"""Parquet, the format of choice: exact, small and quick to load."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ser_gan.errors import InputError
from ser_gan.table_files import record
from ser_gan.table_files.contents import Contents, Kind, TableFile, row_columns
from ser_gan.table_files.limits import check_size
from ser_gan.table_files.number_text import looks_like_a_number
from ser_gan.tables import Table

FORMAT_VERSION = 1
_COLUMNS_PER_READ = 64  # so that Arrow's copy of the features stays small
_CELLS_PER_ROW_GROUP = 8_000_000


def open_file(path: Path) -> TableFile:
    """Reads the footer."""
    with _reading(path) as file:
        footer, schema = file.metadata, file.schema_arrow
        if footer.num_rows != sum(footer.row_group(group).num_rows for group in range(file.num_row_groups)):
            raise ValueError("The footer's row counts disagree.")  # some rows would stay uninitialised
        keys, names, kinds = footer.metadata or {}, schema.names, list(map(_kind, schema.types))
    recorded = keys.get(record.KEY.encode())
    facts = record.facts_from(path, recorded, FORMAT_VERSION) if recorded else {}
    # pyarrow keeps our record when someone adds columns and saves the table again, but puts its own beside it.
    is_ours = bool(recorded) and len(keys) == 1
    return TableFile(path, names, kinds, partial(_load, path, footer, schema), is_ours, facts, has_nulls=True)


@contextmanager
def _reading(path: Path, footer: pq.FileMetaData | None = None) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream, metadata=footer, page_checksum_verification=True, pre_buffer=False)
        except InputError:
            raise
        except (ValueError, NotImplementedError, OSError) as error:
            raise InputError(f"{path}: is truncated, damaged or not a Parquet file.") from error


def _load(
    path: Path,
    footer: pq.FileMetaData,
    schema: pa.Schema,
    textual: Collection[int],
    numeric: Sequence[int],
    doubtful: Collection[int],
) -> Contents:
    rows, names, types = footer.num_rows, schema.names, schema.types
    check_size(path, rows, len(names))
    for at in numeric:
        if not _is_number(types[at]) and not pa.types.is_boolean(types[at]):
            held = "its values as text" if _kind(types[at]) == "text" else f"{types[at]}, not numbers"
            raise InputError(f"{path}: column {names[at]} holds {held}. Convert it, or see --ignore_columns.")
    wanted = [names[at] for at in numeric]
    features = np.empty((rows, len(numeric)), np.float32)
    with _reading(path, footer) as file:

        def cells(at: int) -> list[str]:
            return [""] * rows if pa.types.is_nested(types[at]) else _as_text(file.read([names[at]]).column(0))

        text = {at: cells(at) for at in textual}
        hidden = [at for at in doubtful if 2 * sum(map(looks_like_a_number, cells(at))) > rows]
        first_row = 0
        for group in range(file.num_row_groups):
            group_rows = features[first_row : first_row + footer.row_group(group).num_rows]
            first_row += len(group_rows)
            for first in range(0, len(numeric), _COLUMNS_PER_READ):
                span = slice(first, first + _COLUMNS_PER_READ)
                block = file.read_row_group(group, wanted[span], use_threads=False)
                with np.errstate(over="ignore"):  # becomes infinite, which is refused by row and column
                    group_rows[:, span] = np.array([column.to_numpy() for column in block.columns], np.float32).T
    return Contents(text, range(1, rows + 1), features, hidden)


def _kind(held: pa.DataType) -> Kind:
    if _is_number(held):
        return "numbers"
    if pa.types.is_string(held) or pa.types.is_large_string(held):
        return "text"
    return "classes" if pa.types.is_dictionary(held) else "other"


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)


def _as_text(column: pa.ChunkedArray) -> list[str]:
    if pa.types.is_duration(column.type):  # the opensmile package's start and end
        column = pa.chunked_array([column.to_numpy() / np.timedelta64(1, "s")])
    empty = column.is_null(nan_is_null=True).to_pylist()
    cells = column.cast(pa.large_string()).to_pylist()
    return ["" if is_empty else cell for cell, is_empty in zip(cells, empty, strict=True)]


def write(path: Path, first: Table, batches: Iterable[Table]) -> None:
    schema = _as_arrow([first.take(np.arange(0))]).schema
    with (
        path.open("wb") as stream,
        pq.ParquetWriter(
            stream,
            schema,
            compression="zstd",
            use_dictionary=False,
            use_byte_stream_split=list(first.feature_names),
            write_statistics=False,
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        writer.add_key_value_metadata({record.KEY: record.record_of(first, FORMAT_VERSION)})
        for group in _row_groups(batches):
            writer.write_table(_as_arrow(group))


def _row_groups(batches: Iterable[Table]) -> Iterator[list[Table]]:
    """Joins small batches and cuts large ones: each row group costs a footer entry per column."""
    group: list[Table] = []
    cells = 0
    for batch in batches:
        step = max(1, _CELLS_PER_ROW_GROUP // len(batch.feature_names))
        for first in range(0, len(batch), step):
            group.append(batch.take(np.arange(first, min(first + step, len(batch)))))
            cells += group[-1].features.size
            if cells >= 0.9 * _CELLS_PER_ROW_GROUP:
                yield group
                group, cells = [], 0
    if group:
        yield group


def _as_arrow(group: list[Table]) -> pa.Table:
    parts = [row_columns(table) for table in group]
    columns = {
        name: pa.array(
            np.concatenate([part[name] for part in parts]).tolist(),
            pa.bool_() if name == "synthetic" else pa.string(),
        )
        for name in parts[0]
    }
    by_column = np.ascontiguousarray(np.concatenate([table.features for table in group]).T, np.float32)
    return pa.table(columns | dict(zip(group[0].feature_names, by_column, strict=True)))
