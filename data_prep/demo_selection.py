"""Which rows of the open corpora are in the demo, and how their values are rounded."""

from dataclasses import replace
from typing import Any

import numpy as np

from ser_gan import demo
from ser_gan.errors import InputError
from ser_gan.tables import THESIS_EMOTIONS, Table

CREMA_D_SPEAKERS = 40
CREMA_D_SILENT_CLIP = "1076_MTI_SAD_XX"
LIBRISPEECH_ROWS = 2_432  # at most, shared equally between its speakers
SIGNIFICANT_BITS = 11


def demo_tables(corpus: str, full: Table) -> dict[str, Table]:
    """Returns the demo's rows of a corpus, and for a donor those of its speakers' other emotions, by file name."""
    if full.speakers is None or (full.labels is None and corpus != "librispeech"):
        raise InputError(f"{full.name}: lacks the speakers or the labels of {corpus}.")
    feature_set = full.feature_set or demo.FEATURE_SETS[0]
    if feature_set not in demo.FEATURE_SETS:
        raise InputError(f"{full.name}: has {feature_set}, and the demo is of {' and '.join(demo.FEATURE_SETS)}.")
    if corpus == "crema_d" and feature_set != demo.FEATURE_SETS[0]:  # only openSMILE gives a repeated clip equal rows
        table = full.take(np.isin(full.ids, demo.load(corpus).ids))
    else:
        table = {"crema_d": _crema_d, "librispeech": _librispeech, "emodb": _four_emotions}[corpus](full)
    tables = {corpus: table}
    if full.labels is not None and corpus in demo.LICENCES:
        others = np.isin(full.speakers, table.speaker_names) & ~np.isin(full.labels, THESIS_EMOTIONS)
        tables[corpus + demo.OTHER_EMOTIONS] = full.take(others)
    facts: dict[str, Any] = {"corpus": corpus, "feature_set": feature_set, "sample_rate": 16_000}
    return {
        demo.file_name(name, feature_set): replace(
            rows, features=round_to_bits(rows.features, SIGNIFICANT_BITS), **facts
        )
        for name, rows in tables.items()
    }


def round_to_bits(values: np.ndarray, bits: int) -> np.ndarray:
    """Keeps the leading binary digits of each value, so the relative error is at most 2**-bits."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**bits), exponent - bits).astype(np.float32)


def _four_emotions(table: Table) -> Table:
    assert table.labels is not None
    return table.take(np.isin(table.labels, THESIS_EMOTIONS))


def _crema_d(table: Table) -> Table:
    assert table.speakers is not None
    # Speakers whose number divides by 3 are held out from every choice of settings.
    speakers = [speaker for speaker in np.unique(table.speakers) if int(speaker) % 3][:CREMA_D_SPEAKERS]
    _, row_kind, copies = np.unique(table.features, axis=0, return_inverse=True, return_counts=True)
    is_sound = (copies[row_kind] == 1) & (table.ids != CREMA_D_SILENT_CLIP)
    return _four_emotions(table.take(np.isin(table.speakers, speakers) & is_sound))


def _librispeech(table: Table) -> Table:
    """Picks evenly spaced clips of every speaker."""
    assert table.speakers is not None
    picked, speakers = [], np.unique(table.speakers)
    for speaker in speakers:
        rows = np.flatnonzero(table.speakers == speaker)
        picked.append(rows[np.linspace(0, len(rows) - 1, LIBRISPEECH_ROWS // len(speakers)).astype(int)])
    return table.take(np.unique(np.concatenate(picked)))
