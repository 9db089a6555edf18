"""Small tables of real speech features from open corpora. README.md has their credits and licences."""

from dataclasses import replace
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files import read_table
from ser_gan.tables import Table

FOLDER = Path(__file__).parent
TITLES = {"crema_d": "CREMA-D", "librispeech": "LibriSpeech", "emodb": "EmoDB"}
FEATURE_SETS = ("emobase2010", "whisper-base")


def file_name(corpus: str, feature_set: str) -> str:
    """Returns the name of a table's file in `FOLDER`."""
    return f"{corpus}.parquet" if feature_set == FEATURE_SETS[0] else f"{corpus}.{feature_set}.parquet"


def load(corpus: str, feature_set: str | None = None) -> Table:
    """Returns a corpus's bundled rows, by default those of emobase2010."""
    feature_set = (feature_set or FEATURE_SETS[0]).lower()
    for name, known in ((corpus, TITLES), (feature_set, FEATURE_SETS)):
        if name not in known:
            raise InputError(f"There is no demo table of {name!r}. Choose from {', '.join(known)}.")
    return replace(read_table(FOLDER / file_name(corpus, feature_set)), name=f"demo {TITLES[corpus]}")
