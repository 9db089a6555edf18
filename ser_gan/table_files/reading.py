"""Any table file to a Table."""

from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files import arff, delimited, parquet
from ser_gan.table_files.checking import check_no_coded_columns, checked_table
from ser_gan.table_files.contents import Contents
from ser_gan.table_files.joining import join_labels
from ser_gan.table_files.text_lines import read_lines
from ser_gan.tables import Table

_PARQUET_ENDINGS = (".parquet", ".pq")
TABLE_ENDINGS = (*_PARQUET_ENDINGS, ".csv", ".tsv", ".txt", ".arff")


def read_table(path: Path, labels_file: Path | None = None) -> Table:
    """Reads and checks a table of any format. `labels_file` adds labels, speakers and sessions."""
    try:
        table = checked_table(path, _contents(path))
        if labels_file is not None:
            table = join_labels(table, labels_file)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}.") from error
    check_no_coded_columns(table)
    return table


def _contents(path: Path) -> Contents:
    ending = path.suffix.lower()
    if ending in _PARQUET_ENDINGS:
        return parquet.read(path)
    if ending not in TABLE_ENDINGS:
        path.stat()  # a missing file is the likelier cause
        raise InputError(f"{path}: is not a table. Its name must end in {', '.join(TABLE_ENDINGS)}.")
    # SMILExtract's -O writes ARFF whatever the file is called.
    first_line = next((line for line in read_lines(path) if line.strip() and line[0] != "%"), "")
    is_arff = ending == ".arff" or first_line.lower().startswith("@relation")
    return arff.read(path) if is_arff else delimited.read(path)
