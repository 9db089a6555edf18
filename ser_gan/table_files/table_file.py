"""What a file of any format gives: its columns, their cells, and our record of how it was measured."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ser_gan.errors import InputError
from ser_gan.tables import Table

RECORD_KEY = "ser_gan"
_FACTS = ("corpus", "feature_set", "sample_rate")

# "text" may yet turn out to hold numbers. "classes" are declared as categories, and "other" as anything else.
Kind = Literal["numbers", "text", "classes", "other"]


class Contents(NamedTuple):
    """The cells of some of a file's columns, parsed but not yet checked. Columns are given by position."""

    text: dict[int, list[str]]
    lines: Sequence[int]  # each row's line in the file, for messages
    numbers: np.ndarray  # float32, with NaN for an empty cell
    hidden_numbers: list[int]  # the doubtful columns that hold mostly numbers


@dataclass(frozen=True)
class TableFile:
    """A file whose header has been read. `load` takes the columns of text, of numbers, and those in doubt."""

    path: Path
    names: list[str]
    kinds: list[Kind]
    load: Callable[[Collection[int], Sequence[int], Collection[int]], Contents]
    is_ours: bool = False  # as `write_table` left it: its numbers are features, and its text is meant as written
    facts: dict[str, Any] = field(default_factory=dict)  # corpus, feature_set and sample_rate, if recorded
    has_nulls: bool = False  # whether the format has its own mark for a missing value

    def holding(self, kind: Kind) -> list[int]:
        """Returns the positions of the columns of one kind."""
        return [at for at, held in enumerate(self.kinds) if held == kind]


def record_of(table: Table, version: int) -> str:
    """Returns the line of JSON that records a file's format version and how its table was measured."""
    return json.dumps({"format_version": version, **{fact: getattr(table, fact) for fact in _FACTS}})


def facts_from(path: Path, record: str | bytes, newest: int) -> dict[str, Any]:
    """Returns the fields of Table that a record holds, and refuses a format version above `newest`."""
    try:
        recorded = json.loads(record)
        version = int(recorded["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the record of its format version is damaged.") from error
    if version > newest:
        raise InputError(
            f"{path}: has format version {version}, and this ser-gan reads up to {newest}. Upgrade ser-gan."
        )
    return {fact: recorded.get(fact) for fact in _FACTS}
