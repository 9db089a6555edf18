"""Limits on what can be trained."""

from collections.abc import Sequence

from ser_gan.errors import InputError, some_of

MOST_CLASSES = 64


def check_class_count(name: str, classes: Sequence[object]) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]}" if classes else "no labels"
        raise InputError(f"{name}: it has {found}. At least two classes are needed.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"{name}: it has {len(classes):,} different labels ({some_of(classes)}), and the limit is {MOST_CLASSES}."
        )
