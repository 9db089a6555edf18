"""Failures that a user can act on. Commands print them without a traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, a table or a setting cannot be used. The message names it and the cause."""


class DivergedError(RuntimeError):
    """Training produced values that are not finite."""


def some_of(items: Iterable[object], most: int = 3) -> str:
    """The first few items for a message: "a, b, c and 7 more"."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
