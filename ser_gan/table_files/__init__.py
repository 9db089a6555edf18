"""Tables on disk: Parquet, CSV, TSV and ARFF.

`formats` opens a file, `columns` and `features` say what each column is, `row_facts` reads the text of those that
have a role, `joining` adds a labels file, and `reading` takes a file through these steps.
"""

from ser_gan.table_files.cells import escape_cell, normalise_label
from ser_gan.table_files.formats import TABLE_ENDINGS, check_table_fits, check_table_name, write_table
from ser_gan.table_files.reading import read_features, read_table, read_tables

__all__ = [
    "TABLE_ENDINGS",
    "check_table_fits",
    "check_table_name",
    "escape_cell",
    "normalise_label",
    "read_features",
    "read_table",
    "read_tables",
    "write_table",
]
