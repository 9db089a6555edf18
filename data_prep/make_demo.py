"""Selects the bundled demo tables from full emobase2010 or whisper-base tables of the three open corpora.

python -m data_prep.make_demo --features=DIR
"""

from pathlib import Path

from absl import flags

from data_prep.cli.console import run_command
from ser_gan.errors import InputError

FEATURES = flags.DEFINE_string(
    "features", None, "Folder with crema_d.parquet, librispeech.parquet and emodb.parquet.", required=True
)
OUT_DIR = flags.DEFINE_string("out_dir", None, "Where to write. The default is the package's demo folder.")


def main() -> None:
    """Writes the bundled tables, once all of them have been made."""
    from data_prep.demo_selection import demo_tables
    from ser_gan import demo
    from ser_gan.table_files import read_table, write_table

    out_dir = Path(OUT_DIR.value or demo.FOLDER)
    tables = {}
    for corpus in demo.TITLES:
        full = Path(FEATURES.value, f"{corpus}.parquet")
        for name, table in demo_tables(corpus, read_table(full)).items():
            if (output := out_dir / name).exists() and out_dir != demo.FOLDER:
                raise InputError(f"{output}: exists. Choose an empty --out_dir.")
            if output.exists() and output.samefile(full):
                raise InputError(f"{output}: is also an input. Choose another --out_dir.")
            tables[output] = table
    for output, table in tables.items():
        write_table(output, [table])
        print(f"{output}: {len(table):,} rows, {output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    run_command(main)
