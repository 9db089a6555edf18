"""Any table file to a Table."""

from pathlib import Path

from ser_gan.table_files import parquet
from ser_gan.table_files.checking import check_no_coded_columns, checked_table
from ser_gan.tables import Table


def read_table(path: Path, labels_file: Path | None = None) -> Table:
    table = checked_table(path, parquet.read(path))
    check_no_coded_columns(table)
    return table
