"""Deals a table's rows into the parts that folds test, as `--folds` asks."""

from typing import NamedTuple

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.runtime.randomness import generator_for
from ser_gan.tables import Table

FOLDS = 5
NAMED_SPLITS = ("auto", "speakers", "each_speaker", "column", "rows")


class Split(NamedTuple):
    """Says which fold tests each row."""

    parts: np.ndarray  # from 0; a row with -1 is always trained on
    keeps_apart: str  # "sessions", "speakers" or only "rows"
    words: str


def deal(groups: np.ndarray, parts: int) -> np.ndarray:
    """Returns the part of each row, when the sorted groups are dealt out in turn."""
    return np.unique(groups, return_inverse=True)[1] % parts


def its_columns(table: Table) -> str:
    """Returns a sentence for a message about a column that is missing."""
    return f" Its columns are {some_of([*table.other_columns, *table.feature_names], len(table.other_columns) + 5)}."


def split(table: Table, by: str | int = "auto") -> Split:
    """Leaves one session out where sessions keep speakers apart, and otherwise makes folds of whole speakers."""
    by, speakers, sessions = str(by).strip().lower(), table.speaker_names, table.sessions
    if by not in NAMED_SPLITS and not (by.isdecimal() and int(by) >= 2):
        raise InputError(f"--folds takes {', '.join(NAMED_SPLITS)} or a number from 2 up, not {by!r}.")
    if by == "rows":
        return Split(_by_rows(table, FOLDS), "rows", f"{FOLDS} row-wise folds, which are NOT speaker-independent")
    if by == "column":
        return _by_column(table)
    count = 0 if sessions is None or "" in sessions else len(set(sessions))
    if by == "auto" and sessions is not None and count > 1 and _keeps_speakers_apart(sessions, speakers):
        return Split(deal(sessions, count), "sessions", f"leave one session out ({count} folds)")
    if unnamed := (speakers == "").sum():
        lacking = "it has" if unnamed == len(table) else f"{unnamed:,} of its rows have"
        raise InputError(
            f"{table.name}: {lacking} no speaker, so one voice could be both trained and tested on. Name their column "
            "with --speaker_column, join one with --target_labels=FILE, or accept that with --folds=rows."
            + its_columns(table)
        )
    voices, count = len(set(speakers)), int(by) if by.isdecimal() else FOLDS
    if voices == 1:
        words = f"{count} folds of one speaker's rows, so the score holds for that voice only"
        return Split(_by_rows(table, count), "rows", words)
    if by.isdecimal() and count > voices:
        raise InputError(f"{table.name}: {count} folds need {count} speakers, and it has {voices}.")
    count = voices if by == "each_speaker" else min(count, voices)
    words = f"{count} folds of whole speakers" if count < voices else f"{count} folds of one speaker each"
    return Split(deal(speakers, count), "speakers", words)


def _keeps_speakers_apart(parts: np.ndarray, speakers: np.ndarray) -> bool:
    visits = {pair for pair in zip(speakers, parts, strict=True) if pair[0]}
    return len(visits) == len({speaker for speaker, _ in visits})


def _by_rows(table: Table, count: int) -> np.ndarray:
    if count > len(table):
        raise InputError(f"{table.name}: {count} folds need {count} labelled rows, and it has {len(table)}.")
    shuffled = generator_for("row folds").permutation(len(table))
    return np.argsort(shuffled[np.argsort(table.class_numbers(table.classes)[shuffled], kind="stable")]) % count


def _by_column(table: Table) -> Split:
    names = [] if table.folds is None else sorted(set(table.folds.tolist()) - {""}, key=lambda name: (len(name), name))
    if table.folds is None or len(names) < 1 + (table.folds != "").all():
        raise InputError(
            f"{table.name}: --folds=column needs a column named fold, with two values.{its_columns(table)}"
        )
    numbers = {name: number for number, name in enumerate(names)}
    parts, words = np.array([numbers.get(name, -1) for name in table.folds.tolist()]), f"its own {len(names)} folds"
    if (table.speaker_names == "").any():
        return Split(parts, "rows", f"{words}, which may share speakers")
    if not _keeps_speakers_apart(parts, table.speaker_names):
        return Split(parts, "rows", f"{words}, which are NOT speaker-independent")
    return Split(parts, "speakers", f"{words} of whole speakers")
