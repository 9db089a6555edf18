"""Small tables of real speech features from open corpora. README.md has their credits and licences."""

from dataclasses import replace
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files import read_table
from ser_gan.tables import Table

FOLDER = Path(__file__).parent
TITLES = {"crema_d": "CREMA-D", "librispeech": "LibriSpeech", "emodb": "EmoDB"}


def load(corpus: str) -> Table:
    if corpus not in TITLES:
        raise InputError(f"There is no demo table {corpus!r}. Choose from {', '.join(TITLES)}.")
    return replace(read_table(FOLDER / f"{corpus}.parquet"), name=f"demo {TITLES[corpus]}")
