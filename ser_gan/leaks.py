"""Finds the rows and the speakers that two tables share."""

import numpy as np

from ser_gan.tables import Table

GENERIC_CORPORA = (None, "folder", "manifest")


def _known_to_differ(first: Table, second: Table) -> bool:
    """Tables of two named corpora share no speaker, whatever their numbering."""
    return first.corpus != second.corpus and not {first.corpus, second.corpus} & set(GENERIC_CORPORA)


def same_features(table: Table, other: Table) -> np.ndarray:
    """A mask of the rows of `table` whose features equal those of a row of `other`."""
    return np.isin(table.row_hashes, other.row_hashes)


def same_utterances(table: Table, other: Table) -> np.ndarray:
    """A mask of the rows with the features or the id of a row of `other`. Mere row numbers are not ids."""
    shared = same_features(table, other)
    if len(table) and not _known_to_differ(table, other):
        ids = table.ids.astype(str)
        numbered = np.char.isdigit(np.char.rpartition(ids, "#")[:, 2])  # such as 12 or table#12
        shared |= np.isin(ids, other.ids.astype(str)) & ~numbered
    return shared


def same_speakers(table: Table, other: Table) -> np.ndarray:
    """A mask of the rows whose speaker is in `other`, by name or through a shared utterance."""
    if table.speakers is None:
        return np.zeros(len(table), bool)
    names = set(table.speakers[same_utterances(table, other)].tolist())
    if other.speakers is not None and not _known_to_differ(table, other):
        names |= set(other.speakers.tolist())
    return np.isin(table.speakers, list(names - {""}))
