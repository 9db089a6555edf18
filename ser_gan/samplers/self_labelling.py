"""Guesses labels for unlabelled rows that hold the target's emotions, such as the rest of a partly labelled corpus.

A saved model sees one clip at a time. The teacher here sees many clips of each speaker, so it can take the voice
out of a row first. That makes it more accurate than the model that then learns from its guesses.
"""

import numpy as np
import pandas as pd

from ser_gan.classifiers.base import TrainingSet
from ser_gan.classifiers.linear import Linear
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.randomness import generator_for
from ser_gan.runtime.store import ALGORITHM_VERSION, work_key
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers.class_shares import class_shares
from ser_gan.tables import Table, leaks
from ser_gan.tables.overlap import overlap, recorded_alike
from ser_gan.tables.scaling import keeps_classes, less_speaker_means, moments, self_scaled, without_tails

KEPT_SHARE = 0.6  # of the guesses for each class, the surest first
MOST_ROWS = 20_000  # that are guessed, which bounds the memory
# From 0, where unlabelled rows hold each class equally, to 1, where they hold one. 80% of one in four is 0.73.
HARMLESS_SKEW, HARMFUL_SKEW = 0.4, 0.6
LARGEST_GAP_BY_SKEW = 0.3  # mean Eq. 4.1; beyond it lies another corpus, whose shift would pass for a skew


def is_own_corpus(target: Table, source: Table) -> bool:
    """Whether most of the source is by the target's speakers. Names alone can match by chance."""
    if leaks.same_voices(source, target).mean() <= 0.5:
        return False
    return recorded_alike(moments(source.features), moments(target.features))


def _as_the_teacher_sees(target: Table, unlabelled: Table, labels: np.ndarray) -> list[np.ndarray]:
    """Both tables as z-scores, without each speaker's mean unless the classes would go with it."""
    parts = [target.features, unlabelled.features]
    one_scale = is_own_corpus(target, unlabelled)  # which stays right where the two differ in their mix of classes
    rows = self_scaled(np.concatenate(parts)) if one_scale else np.concatenate([self_scaled(part) for part in parts])
    speakers = leaks.name_keys(np.concatenate([target.speaker_names, unlabelled.speaker_names]))
    centred = less_speaker_means(rows, speakers)
    if keeps_classes(rows[: len(target)], centred[: len(target)], labels):
        rows = self_scaled(centred)
    return np.split(without_tails(rows), [len(target)])


def _kept_share(target: Table, unlabelled: Table, labels: np.ndarray) -> float:
    """Where most rows are of one class, the other classes' guesses are mostly wrong, so few or none are kept."""
    if overlap(moments(unlabelled.features), moments(target.features)).mean() > LARGEST_GAP_BY_SKEW:
        return KEPT_SHARE
    rows = without_tails(self_scaled(np.concatenate([target.features, unlabelled.features])))
    classes = len(target.classes)
    shares = class_shares(TrainingSet(rows[: len(target)], labels, target.groups, classes), rows[len(target) :])
    skew = abs(shares - 1 / classes).sum() / 2 / (1 - 1 / classes)
    return float(np.interp(skew, (HARMLESS_SKEW, HARMFUL_SKEW), (KEPT_SHARE, 0)))


def _guesses(target: Table, source: Table) -> Arrays:
    """Returns the numbers of the source's surest rows, and a class number for each."""
    rows = np.flatnonzero(~leaks.same_features(source, target))
    rows = np.sort(generator_for("self-labelling").permutation(rows)[:MOST_ROWS])
    unlabelled, labels = source.take(rows), target.class_numbers(target.classes)
    if not len(rows) or not (kept_share := _kept_share(target, unlabelled, labels)):
        return {"rows": rows[:0], "labels": labels[:0]}
    known, unknown = _as_the_teacher_sees(target, unlabelled, labels)
    teacher = Linear()
    learned = teacher.fit(TrainingSet(known, labels, target.groups, len(target.classes)))
    probabilities = teacher.probabilities(learned, unknown)[0]
    guesses = probabilities.argmax(axis=1)
    kept = pd.Series(probabilities.max(axis=1)).groupby(guesses).rank(pct=True).to_numpy() > 1 - kept_share
    return {"rows": rows[kept], "labels": guesses[kept]}


def with_self_labels(target: Table, source: Table, run: TrainingRun | None = None) -> Table:
    """Returns the target's rows, and the source's surest ones under guessed labels, for any sampler to learn from.

    No source label is read.
    """
    key = work_key("guesses", ALGORITHM_VERSION, target, source)
    guessed = (run or TrainingRun()).stored(key, lambda _: _guesses(target, source))
    if not len(guessed["rows"]):
        return target
    features = np.concatenate([target.features, source.features[guessed["rows"]]])
    labels = np.array(target.classes)[np.concatenate([target.class_numbers(target.classes), guessed["labels"]])]
    return Table(target.name, np.arange(len(features)), features, target.feature_names, labels)
