"""Small tables of real speech features from open corpora. README.md has their credits and licences."""

from dataclasses import replace
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files import read_table
from ser_gan.tables import Table
from ser_gan.tables.pooling import pooled

FOLDER = Path(__file__).parent
TITLES = {"crema_d": "CREMA-D", "librispeech": "LibriSpeech", "emodb": "EmoDB"}
LICENCES = {
    "crema_d": "Cao and others, 2014; Open Database License 1.0",
    "emodb": "Burkhardt and others, 2005; CC0 1.0",
}
FEATURE_SETS = ("emobase2010", "whisper-base")
OTHER_EMOTIONS = ".others"  # ends the name of the table that holds what a donor has beyond the demo's rows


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


def donors(feature_set: str | None = None) -> list[Table]:
    """Returns the bundled rows of CREMA-D and of EmoDB, with all their emotions."""
    found = []
    for corpus in LICENCES:
        four = load(corpus, feature_set)
        both = pooled([four, read_table(FOLDER / file_name(corpus + OTHER_EMOTIONS, str(four.feature_set)))])
        found.append(replace(both, name=TITLES[corpus], corpus=corpus, origins=None))
    return found


def holds(table: Table) -> bool:
    """Tells whether a table's rows are bundled ones."""
    return table.name.removeprefix("demo ") == TITLES.get(str(table.corpus))


def credit(donor: Table) -> str:
    """Returns a donor's name with its licence, as far as that is known."""
    title = TITLES.get(str(donor.corpus), donor.name)
    licence = LICENCES.get(str(donor.corpus), "under its own licence")
    return f"{Path(donor.name).name} ({licence if title == donor.name else f'{title}; {licence}'})"
