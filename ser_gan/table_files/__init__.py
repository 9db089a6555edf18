"""Tables on disk: Parquet, CSV, TSV and ARFF."""

from ser_gan.table_files.cells import escape_cell, normalise_label
from ser_gan.table_files.reading import TABLE_ENDINGS, read_table
from ser_gan.table_files.writing import check_output, write_table

__all__ = ["TABLE_ENDINGS", "check_output", "escape_cell", "normalise_label", "read_table", "write_table"]
