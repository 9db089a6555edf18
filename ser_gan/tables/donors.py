"""Donors are labelled corpora to learn from and never to score on. This finds their usable rows, and moves them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ser_gan.runtime.randomness import generator_for
from ser_gan.tables import Table, leaks
from ser_gan.tables.duplicates import near_copies
from ser_gan.tables.scaling import class_moments, self_scaled

LARGEST_SCORE = 4


def heard_in(table: Table, other: Table) -> np.ndarray:
    """A mask of the rows of `table` by speakers who are also in `other`, where one of the two is a donor.

    Corpora number their speakers and clips alike, so names count only where both record the same corpus. Rows that
    name no speaker count as one speaker's.
    """
    if table.corpus == other.corpus and table.corpus not in leaks.GENERIC_CORPORA:
        shared = leaks.same_voices(table, other)
    else:
        shared = np.zeros(len(table), bool)
    shared |= leaks.same_features(table, other) | near_copies(table.features, other.features)
    return np.isin(table.speaker_names, table.speaker_names[shared])


def with_classes(donor: Table, classes: Sequence[str]) -> Table | None:
    """Returns a donor's real rows of these classes, under their spelling. One class alone teaches nothing."""
    spelled = {name.strip().casefold(): name for name in classes}
    if donor.labels is None or not len(donor):
        return None
    labels, members = np.unique(donor.labels, return_inverse=True)
    renamed = np.array([spelled.get(label.strip().casefold(), "") for label in labels.tolist()])[members]
    kept = replace(donor, labels=renamed).take((renamed != "") & ~donor.is_made)
    return kept if len(kept.classes) > 1 else None


def at_most(table: Table, per_class: int, *seed_parts: object) -> np.ndarray:
    """Returns the sorted numbers of up to `per_class` random rows of each class. A smaller set lies in a larger."""
    order = generator_for(*seed_parts).permutation(len(table))
    labels = table.class_numbers(table.classes)[order]
    return np.sort(np.concatenate([order[labels == label][:per_class] for label in np.unique(labels)]))


def recentred(donors: Sequence[Table], classes: Sequence[str], per_class: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the donors' rows and class numbers, with each donor z-scored by itself about the mean of its classes."""
    rows, labels = [], []
    for donor in donors:
        donor = donor.take(at_most(donor, per_class, "donors"))
        scores = self_scaled(donor.features).clip(-LARGEST_SCORE, LARGEST_SCORE)
        centre = class_moments(scores, donor.class_numbers(donor.classes))[:, 0].mean(axis=0)
        rows.append(scores - centre.astype(np.float32))
        labels.append(donor.class_numbers(classes))
    return np.concatenate(rows), np.concatenate(labels)
