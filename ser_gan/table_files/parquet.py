"""Parquet, the format of choice: exact, small and quick to load."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ser_gan.errors import InputError
from ser_gan.table_files.cells import looks_like_a_number
from ser_gan.table_files.limits import check_size
from ser_gan.table_files.table_file import RECORD_KEY, Contents, Kind, TableFile, facts_from, record_of
from ser_gan.tables import Table

FORMAT_VERSION = 1
_COLUMNS_PER_READ, _MOST_THREADS = 64, 8  # so that Arrow's copy of the features stays small


def open_file(path: Path) -> TableFile:
    """Reads the footer."""
    with _reading(path) as file:
        footer, schema = file.metadata, file.schema_arrow
        if footer.num_rows != sum(footer.row_group(group).num_rows for group in range(file.num_row_groups)):
            raise ValueError("The footer's row counts disagree.")  # some rows would stay uninitialised
        keys, names, kinds = footer.metadata or {}, schema.names, list(map(_kind, schema.types))
    recorded = keys.get(RECORD_KEY.encode())
    facts = facts_from(path, recorded, FORMAT_VERSION) if recorded else {}
    # pyarrow keeps our record when someone adds columns and saves the table again, but puts its own beside it.
    is_ours = bool(recorded) and len(keys) == 1
    return TableFile(path, names, kinds, partial(_load, path, footer), is_ours, facts, has_nulls=True)


@contextmanager
def _reading(path: Path, footer: pq.FileMetaData | None = None) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream, metadata=footer, page_checksum_verification=True, pre_buffer=False)
        except (ValueError, NotImplementedError, OSError) as error:
            raise InputError(f"{path}: is truncated, damaged or not a Parquet file.") from error


def _load(
    path: Path, footer: pq.FileMetaData, textual: Collection[int], numeric: Sequence[int], doubtful: Collection[int]
) -> Contents:
    schema = footer.schema.to_arrow_schema()
    rows, names, types = footer.num_rows, schema.names, schema.types
    check_size(path, rows, len(names))
    for at in numeric:
        if _kind(types[at]) != "numbers" and not pa.types.is_boolean(types[at]):
            held = "its values as text" if _kind(types[at]) == "text" else f"{types[at]}, not numbers"
            raise InputError(f"{path}: column {names[at]} holds {held}. Convert it, or see --ignore_columns.")
    wanted = [names[at] for at in numeric]
    features = np.empty((rows, len(numeric)), np.float32)
    with _reading(path, footer) as file:

        def cells(at: int) -> list[str]:
            return [""] * rows if pa.types.is_nested(types[at]) else _as_text(file.read([names[at]]).column(0))

        text = {at: cells(at) for at in textual}
        hidden = [at for at in doubtful if 2 * sum(map(looks_like_a_number, cells(at))) > rows]
    ends = np.cumsum([footer.row_group(group).num_rows for group in range(footer.num_row_groups)], dtype=int)

    groups, threads = list(enumerate(np.split(features, ends)[:-1])), min(pa.cpu_count(), _MOST_THREADS)

    def fill(thread: int) -> None:
        # A value beyond float32 becomes infinite, which is refused by row and column.
        with _reading(path, footer) as file, np.errstate(over="ignore"):
            for group, group_rows in groups[thread::threads]:
                for first in range(0, len(numeric), _COLUMNS_PER_READ):
                    span = slice(first, first + _COLUMNS_PER_READ)
                    block = file.read_row_group(group, wanted[span], use_threads=False)
                    group_rows[:, span] = np.array([column.to_numpy() for column in block.columns], np.float32).T

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(min(threads, len(groups)))))
    return Contents(text, range(1, rows + 1), features, hidden)


def _kind(held: pa.DataType) -> Kind:
    if pa.types.is_floating(held) or pa.types.is_integer(held) or pa.types.is_decimal(held):
        return "numbers"
    if pa.types.is_string(held) or pa.types.is_large_string(held):
        return "text"
    return "classes" if pa.types.is_dictionary(held) else "other"


def _as_text(column: pa.ChunkedArray) -> list[str]:
    if pa.types.is_duration(column.type):  # the opensmile package's start and end
        column = pa.chunked_array([column.to_numpy() / np.timedelta64(1, "s")])
    return pc.if_else(column.is_null(nan_is_null=True), "", column.cast(pa.large_string())).to_pylist()


def write(path: Path, first: Table, schema: pa.Schema, blocks: Iterable[pa.Table]) -> None:
    """Writes each block as a row group, and the record of `first` in the footer."""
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
        writer.add_key_value_metadata({RECORD_KEY: record_of(first, FORMAT_VERSION)})
        for block in blocks:
            writer.write_table(block)
