"""Finds the columns that a user's names and patterns mean."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.table_files.contents import TableFile

_MOST_LISTED = 20


@lru_cache(maxsize=8192)  # each name is asked for by several rules
def plain_name(name: str) -> str:
    """Makes one name of "Speaker ID", "speaker_id" and "speakerId"."""
    return re.sub(r"[\W_]", "", name.lower())


def named(file: TableFile, names: Iterable[str]) -> list[int]:
    """Returns the columns with these names. Case and punctuation count only where they tell columns apart."""
    wanted = set(names)
    loose = {plain_name(name) for name in wanted - set(file.names) if not re.search(r"[*?\[]", name)} - {""}
    return [at for at, name in enumerate(file.names) if name in wanted or (loose and plain_name(name) in loose)]


def fitting(file: TableFile, patterns: Sequence[str]) -> set[int]:
    """Returns the columns that the names or shell patterns fit. Brackets are first taken as part of a name."""
    found = set(named(file, patterns))
    for pattern in set(patterns) - set(file.names):
        for spelling in (pattern.replace("[", "[[]"), pattern):
            if fits := {at for at, name in enumerate(file.names) if fnmatchcase(name, spelling)}:
                found |= fits
                break
    return found


def check_choices_fit(choices: ColumnChoices, tables: Sequence[TableFile], others: Sequence[TableFile]) -> None:
    """Refuses a name or a pattern that fits no file. Only `tables` have features."""
    files = [*tables, *others]
    if choices.feature_columns and not tables:
        raise InputError(f"{some_of(file.path for file in files)}: has no features for --feature_columns to choose.")
    for role, name in choices.roles.items():
        if not any(named(file, [name]) for file in files):
            raise _misfit(f"{role}_column", name, files)
    for flag, among in (("feature_columns", tables), ("ignore_columns", files)):
        names = {name for file in among for name in file.names}
        for pattern in getattr(choices, flag):
            if pattern not in names and not any(fitting(file, [pattern]) for file in among):
                raise _misfit(flag, pattern, among)


def _misfit(flag: str, name: str, files: Sequence[TableFile]) -> InputError:
    listings = dict.fromkeys(f"{file.path} has {listed(file)}." for file in files)
    return InputError(f"--{flag}: no column fits {name!r}. {' '.join(listings)}")


def listed(file: TableFile) -> str:
    """Lists a file's columns for a message. Those of numbers come last, as there may be thousands."""
    order = sorted(range(len(file.names)), key=lambda at: file.kinds[at] == "numbers")
    names = [file.names[at] for at in order if file.names[at]]
    if len(names) > _MOST_LISTED:  # a label of numbers is often the last column
        return f"the columns {some_of(names[:-1], _MOST_LISTED - 2)}, and {names[-1]}"
    return f"the columns {', '.join(names)}"
