"""Tables on disk: Parquet, CSV, TSV and ARFF."""

from ser_gan.table_files.cells import escape_cell, normalise_label
from ser_gan.table_files.opening import TABLE_ENDINGS
from ser_gan.table_files.reading import read_features, read_table, read_tables
from ser_gan.table_files.writing import bytes_per_value, check_table_name, write_table

__all__ = [
    "TABLE_ENDINGS",
    "bytes_per_value",
    "check_table_name",
    "escape_cell",
    "normalise_label",
    "read_features",
    "read_table",
    "read_tables",
    "write_table",
]
