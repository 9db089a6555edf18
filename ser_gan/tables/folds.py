"""Splits into training and test rows, with no speaker on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.runtime.memory import FreeMemory
from ser_gan.tables import Table, leaks
from ser_gan.tables.donors import at_most
from ser_gan.tables.pooling import on_one_scale
from ser_gan.tables.splits import deal, its_columns, split
from ser_gan.tables.table import check_class_count

WHOLE_CORPUS, VALIDATION_MARK = "all", "-validation"


@dataclass(frozen=True, eq=False)
class Fold:
    """Holds the training, test and source rows of one split."""

    name: str
    train: Table
    test: Table
    source: Table
    removed_from_source: int = 0
    unscaled: tuple[Table, Table] | None = None  # pooled corpora's rows before they were brought to one scale
    copies: Table | None = None  # the rows that were made from the training rows
    seed: int = 0  # of all that is trained on it
    donors: tuple[Table, ...] = ()  # other corpora's rows of its classes, in their own units

    @property
    def as_given(self) -> tuple[Table, Table]:
        """The training and the test rows in their own units, as a saved model gets them."""
        return self.unscaled or (self.train, self.test)

    @property
    def untested_classes(self) -> list[str]:
        return sorted(set(self.train.classes) - set(self.test.classes))


def real_rows_of(table: Table, emotions: Sequence[str]) -> np.ndarray:
    """A mask of the rows that are labelled with one of the emotions, and were not made."""
    if table.labels is None or not table.classes:
        raise InputError(
            f"{table.name}: it has no labels. Name their column with --label_column, or join them from a second "
            f"file.{its_columns(table)}"
        )
    return np.isin(table.labels, emotions) & ~table.is_made


def labelled(table: Table, emotions: Sequence[str]) -> Table:
    """The real rows of the emotions, all of which must occur."""
    kept = table.take(real_rows_of(table, emotions))
    if unknown := [emotion for emotion in emotions if emotion not in kept.classes]:
        raise InputError(
            f"{table.name}: no real row is labelled {some_of(unknown)}. Its labels are {some_of(table.classes, 12)}."
        )
    check_class_count(table.name, kept.classes)
    return kept


def cross_validation(table: Table, emotions: Sequence[str], source: Table, by: str | int = "auto") -> list[Fold]:
    """Returns a fold for each part of `splits.split`."""
    target = labelled(table, emotions)
    parts, kind, _ = split(target, by)
    splits = {}
    for part in np.unique(parts[parts >= 0]):
        test = target.take(parts == part)
        if kind == "rows":
            repeated, shared = leaks.same_utterances(target, test), leaks.same_utterances(source, test)
        else:  # the test speakers' rows of other emotions count too
            unseen = table.take(leaks.same_voices(table, test, kind == "sessions"))
            repeated, shared = leaks.same_features(target, test), leaks.same_voices(source, unseen, kind == "sessions")
        splits[f"fold{part + 1}"] = (parts != part) & ~repeated, test, shared
    copied = sum(trained.sum() + shared.any() * (~shared).sum() for trained, _, shared in splits.values())
    FreeMemory.now().check(f"Splitting {table.name}", copied * target.features[0].nbytes, "Use a smaller source.")
    return [
        _fold(name, table, target.take(trained), test, source, shared)
        for name, (trained, test, shared) in splits.items()
    ]


def whole_corpus(table: Table, emotions: Sequence[str], source: Table, test: Table | None = None) -> Fold:
    """Training on all of the target, and testing on a second corpus if there is one."""
    target = labelled(table, emotions)
    if test is None:
        return _fold(WHOLE_CORPUS, table, target, target.take(np.arange(0)), source, np.zeros(len(source), bool))
    for other in (target, source):
        if (shared := leaks.same_utterances(test, other)).any():
            raise InputError(
                f"{test.name}: a test corpus must be unseen, but {shared.sum():,} of its rows are also in "
                f"{other.name} ({some_of(test.ids[shared])})."
            )
    if (shared := leaks.same_voices(test, target)).any():
        names = test.ids if test.groups.dtype.kind == "i" else test.groups
        raise InputError(
            f"{test.name}: a test corpus must be unseen, but {target.name} also has the speakers of "
            f"{some_of(sorted(set(names[shared])))}. If they are other people, rename them."
        )
    tested = test.take(real_rows_of(test, emotions))
    if len(tested.classes) < 2:
        raise InputError(
            f"{test.name}: it needs at least two of the labels {some_of(emotions, 12)}, "
            f"and has {some_of(test.classes, 12)}."
        )
    return _fold(WHOLE_CORPUS, table, target, tested, source, leaks.same_voices(source, test))


def _fold(name: str, table: Table, train: Table, test: Table, source: Table, shared: np.ndarray) -> Fold:
    """Makes a fold whose training rows are from `table`, and whose source lacks the `shared` rows."""
    if missing := sorted(set(test.classes) - set(train.classes)):
        raise InputError(
            f"{train.name}: {name} has no training row of {some_of(missing)}, as all of them are in its test "
            "part. Leave that class out with --emotions."
        )
    if len(source) and shared.all():
        raise InputError(
            f"{source.name}: nothing is left of the source without the test speakers of {name}. A row with no speaker "
            "goes by its session and its recording."
        )
    copies, unscaled = table.copies_of(train), None if train.origins is None else (train, test)
    scaled = on_one_scale(train, train), on_one_scale(test, train)
    copies = copies and replace(on_one_scale(copies, train), origins=copies.origins)
    return Fold(name, *scaled, source.take(~shared), int(shared.sum()), unscaled, copies)


def validation_folds(fold: Fold, parts: int, with_source: bool = False) -> list[Fold]:
    """Folds within the training speakers of `fold`, for choosing between methods. They never hold its test rows.

    Unless it is asked for, their source has no features: only its size is of use.
    """
    given, source = fold.as_given[0], fold.source if with_source else fold.source.with_features(())
    folds, dealt = [], deal(given.groups, parts)
    for part in np.unique(dealt):
        train, test = given.take(dealt != part), given.take(dealt == part)
        shared = leaks.same_voices(source, test) if with_source else np.zeros(len(source), bool)
        if train.classes == given.classes and not (len(source) and shared.all()):
            made = _fold(f"{fold.name}{VALIDATION_MARK}{part + 1}", given, train, test, source, shared)
            copies = fold.copies and fold.copies.copies_of(train)
            folds.append(replace(made, copies=copies, seed=fold.seed, donors=fold.donors))
    return folds


def with_fewer_labels(fold: Fold, per_class: int) -> Fold:
    """Keeps `per_class` training rows of each class at random. A smaller set lies within a larger one."""
    kept = at_most(fold.train, per_class, fold.seed, fold.name, "labelled rows")
    unscaled = fold.unscaled and (fold.unscaled[0].take(kept), fold.unscaled[1])
    train = fold.train.take(kept)
    copies = fold.copies and fold.copies.copies_of(unscaled[0] if unscaled else train)
    return replace(fold, name=f"{fold.name}-{per_class}", train=train, unscaled=unscaled, copies=copies)
