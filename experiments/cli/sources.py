"""Finds the default unlabelled table, and decides whether to guess labels for its rows."""

import numpy as np

from data_prep.cli import column_flags
from experiments.cli import flags
from ser_gan import demo
from ser_gan.column_choices import NO_CHOICES
from ser_gan.errors import InputError
from ser_gan.samplers.self_labelling import is_own_corpus
from ser_gan.tables import Table


def bundled_source(target: Table, notes: list[str]) -> Table:
    source = demo.load("librispeech")
    if set(target.feature_names) < set(source.feature_names) and column_flags.choices() != NO_CHOICES:
        source = source.with_features(target.feature_names)
    try:
        source = source.matched_to(target)
    except InputError as error:
        raise InputError(
            f"{target.name}: the bundled source has other features (emobase2010 at 16 kHz), so name an "
            "unlabelled table with --source."
        ) from error
    notes.append("No --source was named, so the bundled LibriSpeech rows are the source.")
    return source


def wants_self_labels(target: Table, source: Table, notes: list[str]) -> bool:
    own = target.origins is None and is_own_corpus(target, source)
    if wanted := flags.given("self_label", own):
        kind = "is the target's own corpus" if own else "is taken to hold the target's emotions"
        notes.append(
            f"Self-labelling is on: the source {kind}. Its surest rows join the target under guessed labels, for "
            "the samplers that use a source, unless they seem to be mostly of one emotion."
        )
        if unnamed := (source.speaker_names == "").sum():
            notes.append(
                f"{unnamed:,} source rows name no speaker. Their guesses are worse, and any by a test speaker flatter "
                "the scores."
            )
    elif not flags.given("source") and target.labels is not None and (blank := (target.labels == "").sum()):
        notes.append(f"{blank:,} rows of the target have no label. To learn from them too, also name it as --source.")
    return wanted


def without_other_labels(source: Table, emotions: tuple[str, ...], notes: list[str]) -> Table:
    """A row that is known to be of another emotion, or generated, is not worth a guess."""
    kept = ~source.is_synthetic
    if source.labels is not None:
        kept &= np.isin(source.labels, ["", *emotions])
    if not kept.any():
        raise InputError(f"{source.name}: all its rows are generated or have other labels, so none can be guessed.")
    if not kept.all():
        notes.append(f"{(~kept).sum():,} source rows are left out, as they are generated or have other labels.")
    return source.take(kept)
