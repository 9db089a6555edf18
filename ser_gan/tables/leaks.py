"""The one rule for what two tables share: utterances, sessions and speakers. `names.py` compares the spellings."""

import numpy as np

from ser_gan.names import UtteranceIndex, name_key
from ser_gan.tables import Table
from ser_gan.tables.duplicates import rounded_copies

GENERIC_CORPORA = (None, "folder", "manifest")


def name_keys(names: np.ndarray) -> np.ndarray:
    """Each speaker's or session's name as it is compared."""
    spellings, members = np.unique(names, return_inverse=True)
    return np.array([name_key(name) for name in spellings.tolist()], str)[members]


def _known_to_differ(first: Table, second: Table) -> bool:
    """Tables of two named corpora share no name, whatever their numbering."""
    return first.corpus != second.corpus and not {first.corpus, second.corpus} & set(GENERIC_CORPORA)


def same_features(table: Table, other: Table) -> np.ndarray:
    """A mask of the rows of `table` whose features are those of a row of `other`, even if rounded."""
    return np.isin(table.row_hashes, other.row_hashes) | rounded_copies(table.features, other.features)


def _same_ids(table: Table, other: Table, among: np.ndarray | None = None, any_segment: bool = False) -> np.ndarray:
    """A mask of the rows whose id names a row of `other`, or one of those `among` its rows."""
    shared = np.zeros(len(table), bool)
    if not _known_to_differ(table, other):
        index = UtteranceIndex(item for item in other.utterance_names.items() if among is None or among[item[0]])
        for row, name in table.utterance_names.items():
            shared[row] = bool(index.find(name._replace(start=None) if any_segment else name))
    return shared


def same_utterances(table: Table, other: Table) -> np.ndarray:
    """A mask of the rows with the features or the id of a row of `other`."""
    return same_features(table, other) | _same_ids(table, other)


def _same_names(table: Table, other: Table, field: str, linked: np.ndarray, among: np.ndarray) -> np.ndarray:
    """A mask of the rows whose speaker or session is that of a `linked` row, or of one `among` those of `other`."""
    if getattr(table, field) is None:
        return np.zeros(len(table), bool)
    mine, theirs = name_keys(getattr(table, field)), getattr(other, field)
    names = set(mine[linked].tolist())
    if theirs is not None and not _known_to_differ(table, other):
        names |= set(name_keys(theirs[among]).tolist())
    return np.isin(mine, list(names - {""}))


def same_voices(table: Table, other: Table, whole_sessions: bool = False) -> np.ndarray:
    """A mask of the rows of `table` that are in `other`, or may be by one of its speakers.

    Speakers match by name, or through a shared utterance. Where either row names no speaker, its session and its
    recording stand in for one. With `whole_sessions`, a shared session always counts.
    """
    shared, everyone = same_utterances(table, other), np.ones(len(other), bool)
    unnamed, unnamed_others = table.speaker_names == "", other.speaker_names == ""
    found = shared | _same_names(table, other, "speakers", shared, everyone)
    in_session = _same_names(table, other, "sessions", shared, everyone)
    if whole_sessions:
        found |= in_session
    if unnamed.any():
        found |= unnamed & (in_session | _same_ids(table, other, any_segment=True))
    if unnamed_others.any():
        found |= _same_names(table, other, "sessions", shared & unnamed_others.all(), unnamed_others)
        found |= _same_ids(table, other, unnamed_others, any_segment=True)
    return found
