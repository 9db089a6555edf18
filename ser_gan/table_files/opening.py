"""Finds a file's format and reads its header."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files import arff, delimited, parquet
from ser_gan.table_files.contents import TableFile
from ser_gan.table_files.text_lines import read_lines

_PARQUET_ENDINGS = (".parquet", ".pq")
TABLE_ENDINGS = (*_PARQUET_ENDINGS, ".csv", ".tsv", ".txt", ".arff")


def open_table(path: str | Path, expected: Collection[str]) -> TableFile:
    """Opens a table of features, which must have a table's ending."""
    path = Path(path)
    if path.suffix.lower() not in TABLE_ENDINGS:
        with _naming(path):
            path.stat()  # a missing file is the likelier cause
        raise InputError(f"{path}: is not a table. Its name must end in {', '.join(TABLE_ENDINGS)}.")
    return open_file(path, expected)


def open_file(path: str | Path, expected: Collection[str]) -> TableFile:
    """Opens a table, a labels file or a manifest. The `expected` names help to find a CSV file's header."""
    path = Path(path)
    ending = path.suffix.lower()
    with _naming(path):
        if ending in _PARQUET_ENDINGS:
            return parquet.open_file(path)
        # SMILExtract's -O writes ARFF whatever the file is called.
        first_line = next((line for line in read_lines(path) if line.strip() and line[0] != "%"), "")
        is_arff = ending == ".arff" or first_line.lower().startswith("@relation")
        return arff.open_file(path) if is_arff else delimited.open_file(path, expected)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
