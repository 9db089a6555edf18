"""What a model takes from donors and from perturbed copies: a prior, and weights for rows from elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ser_gan.classifiers.base import TrainingSet, held_out_masks
from ser_gan.classifiers.confidence import UNFAMILIAR_RANK
from ser_gan.classifiers.linear import LARGEST_SYNTHETIC_SCORE, Linear, balance, logits
from ser_gan.classifiers.prior import completed, regression_from
from ser_gan.runtime.store import ALGORITHM_VERSION, Store, work_key
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.tables import Table
from ser_gan.tables.donors import at_most, recentred
from ser_gan.tables.folds import Fold
from ser_gan.tables.scaling import Scaler, speaker_sums, without_tails

PRIOR_ROWS_PER_CLASS, PRIOR_C_TIMES_ROWS = 1000, 3.0
# For rows from elsewhere. Each part of the training rows weighs as much as this many rows.
FOREIGN_C, FOREIGN_PRIOR, OWN_WEIGHT, DONOR_WEIGHT = 0.01, 2.5, 400, 200
FOREIGN_ROWS, DONOR_ROWS_PER_CLASS, MOST_CONDITIONS, CONDITIONS_WEIGHT = 2000, 125, 200, 0.003
TELLING_ROWS = 600


def prior_of(rows: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """Returns the weights that tell borrowed z-scores apart, with NaN for a class that has none."""
    weights = Linear((PRIOR_C_TIMES_ROWS / len(rows),)).fit(TrainingSet(rows, labels, labels, classes))["weights"]
    known = np.isin(np.arange(classes), labels)
    return np.where(known[:, None], weights[:, :-1] - weights[known, :-1].mean(axis=0), np.nan)


def donors_prior(fold: Fold, run: TrainingRun) -> np.ndarray:
    """Returns the prior of the recentred donors. It depends on no row of the target, so all folds share it."""
    return _stored_prior(fold.donors, fold.train.classes, run.store)


@lru_cache(maxsize=1)
def _stored_prior(donors: tuple[Table, ...], classes: tuple[str, ...], store: Store) -> np.ndarray:
    def learn(checkpoint: object) -> dict[str, np.ndarray]:
        return {"prior": prior_of(*recentred(donors, classes, PRIOR_ROWS_PER_CLASS), len(classes))}

    return store.get_or_make(work_key("prior", ALGORITHM_VERSION, donors, classes), learn)["prior"]


def foreign_weights(
    parts: Sequence[tuple[TrainingSet, float]], scaler: Scaler, fold: Fold, prior: np.ndarray | None
) -> np.ndarray:
    """Returns a regression for rows that are unlike the training rows. `parts` are z-scores with their weights.

    It gives up some accuracy inside the corpus. Donors join as they were recorded, and it ignores the directions
    in which the source's speakers lie.
    """
    classes, own = fold.train.classes, parts[0][0]
    everyone, unit = np.ones(len(classes), bool), min(len(own.rows), OWN_WEIGHT)
    sets = [(_thinned(part), weight * unit, everyone) for part, weight in parts if len(part.rows)]
    for donor in fold.donors if prior is not None else ():
        some = donor.take(at_most(donor, DONOR_ROWS_PER_CLASS, "donors"))
        scores = replace(own, rows=scaler.scale(some.features), labels=some.class_numbers(classes))
        sets.append((scores, DONOR_WEIGHT, np.isin(classes, some.classes)))  # it says nothing of classes that it lacks
    start = np.zeros((len(classes), own.rows.shape[1]), np.float32) if prior is None else FOREIGN_PRIOR * prior
    return regression_from(
        completed(start, own.rows, own.labels),
        np.concatenate([part.rows for part, _, _ in sets]).clip(-LARGEST_SYNTHETIC_SCORE, LARGEST_SYNTHETIC_SCORE),
        np.concatenate([part.labels for part, _, _ in sets]),
        np.concatenate([balance(part.labels) * weight / len(part.labels) for part, weight, _ in sets]),
        FOREIGN_C,
        np.concatenate([np.tile(rivals, (len(part.labels), 1)) for part, _, rivals in sets]),
        _conditions(fold.source, scaler),
    )


def elsewhere_weights(own: TrainingSet, scaler: Scaler, others: Sequence[Table]) -> np.ndarray | None:
    """Returns a logit that tells other corpora's rows from the own. A varied corpus's usual range alone cannot.

    Its threshold passes nearly all rows of held-out speakers, so it is harmless where the others are recorded alike.
    """
    step, tables = 1 + len(own.rows) // TELLING_ROWS, [table for table in others if table.features.size]
    rows, masks = without_tails(own.rows[::step]), held_out_masks(own.groups[::step])
    if not tables or not masks:
        return None
    far = np.concatenate([without_tails(scaler.scale(t.features[:: 1 + 2 * len(t) // TELLING_ROWS])) for t in tables])

    def telling(near: np.ndarray) -> np.ndarray:
        sides = np.repeat([0, 1], [len(near), len(far)])
        return Linear((FOREIGN_C,)).fit(TrainingSet(np.concatenate([near, far]), sides, sides, 2))["weights"][1:]

    held_out = np.concatenate([logits(telling(rows[~mask]), rows[mask]) for mask in masks])
    weights = telling(rows)
    weights[0, -1] -= max(0, np.quantile(held_out, UNFAMILIAR_RANK))
    return weights


def _thinned(part: TrainingSet) -> TrainingSet:
    """Returns evenly spaced rows of each class."""
    step = 1 + len(part.rows) // FOREIGN_ROWS
    kept = np.concatenate([np.flatnonzero(part.labels == label)[::step] for label in np.unique(part.labels)])
    return replace(part, rows=part.rows[kept], labels=part.labels[kept])


def _conditions(source: Table, scaler: Scaler) -> np.ndarray | None:
    """Returns the mean z-scores of the source's speakers."""
    if not source.features.size:
        return None
    sums, sizes, _ = speaker_sums(source.features, source.speaker_names)
    means = scaler.scale(sums / sizes)[:: 1 + len(sums) // MOST_CONDITIONS]
    return means.clip(-LARGEST_SYNTHETIC_SCORE, LARGEST_SYNTHETIC_SCORE) * (CONDITIONS_WEIGHT / len(means)) ** 0.5
