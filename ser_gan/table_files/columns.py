"""Finds columns by name: those that the user means, and those with a role, such as the id or the label."""

import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError, some_of
from ser_gan.table_files.table_file import TableFile


def _joined(stems: str, endings: str) -> list[str]:
    return [stem + ending for stem in stems.split() for ending in endings.split()]


_NAMING = "id name s no nr num number code label"

# Role -> the names that it goes by, the preferred one first. Names are compared by `plain_name`.
ROLE_NAMES = {
    "id": ("id", "utteranceid", "uttid"),
    "file": (
        *("file", "filename", "filepath", "path", "wav", "audio", "name", "files", "filenames", "fname"),
        *_joined("wav audio sound clip recording", "file filename filepath path name"),
    ),
    "label": (
        *("label", "emotion", "emotionlabel", "labels", "emotions", "emo", "emolabel", "classlabel"),
        *_joined("emo emotion", "class category"),
        *_joined("label emotion class", "name"),
        "class",
    ),
    "speaker": (
        *("speaker", "speakerid", "spk", "spkid", "spkr", "actor", "actorid"),
        *("subject", "subjectid", "participant", "participantid", "talker"),
        *_joined("speaker spk spkr actor subject participant talker", _NAMING),
    ),
    "session": ("session", *_joined("session", _NAMING)),
    "fold": ("fold", "kfold", "cvfold", *_joined("fold", _NAMING)),
    "original_label": ("originallabel",),
    "synthetic": ("synthetic",),
    "copy_of": ("copyof",),
    "borrowed_from": ("borrowedfrom",),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
    "index": ("", "unnamed0", "indexlevel0", "index"),  # what pandas and R make of a row index
}
_ANY_ROLE = {name for names in ROLE_NAMES.values() for name in names} - {""}
_MAY_SHARE_A_COLUMN = {"speaker", "session", "fold"}
_MOST_LISTED = 20


@lru_cache(maxsize=8192)  # each name is asked for by several rules
def plain_name(name: str) -> str:
    """Makes one name of "Speaker ID", "speaker_id" and "speakerId"."""
    return re.sub(r"[\W_]", "", name.lower())


def names_a_role(name: str) -> bool:
    """Tells whether a name is a usual one for any role."""
    return plain_name(name) in _ANY_ROLE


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


def find_roles(
    file: TableFile, choices: ColumnChoices, features: Collection[int] = (), only: Iterable[str] = ROLE_NAMES
) -> dict[str, int]:
    """Returns each role's column: the chosen one, or else one with a usual name that is not among `features`."""
    chosen = {role: found for role, name in choices.roles.items() if (found := named(file, [name]))}
    passed_over = {*features, *fitting(file, choices.ignore_columns)}
    by_name: dict[str, list[int]] = {}
    for at, key in enumerate(map(plain_name, file.names)):
        # SMILExtract fills a `class` of numbers with zeros.
        if at not in passed_over and not (key == "class" and file.kinds[at] == "numbers"):
            by_name.setdefault(key, []).append(at)

    roles = {}
    for role in only:
        rivals = set(chosen) - {"id"} - (_MAY_SHARE_A_COLUMN if role in _MAY_SHARE_A_COLUMN else set())
        taken = [chosen[rival] for rival in rivals]
        free = (by_name[name] for name in ROLE_NAMES[role] if name in by_name and by_name[name] not in taken)
        if found := chosen.get(role) or next(free, []):
            if len(found) > 1 and role != "index":
                raise InputError(f"{file.path}: more than one column is named {file.names[found[0]]}.")
            roles[role] = found[0]
    return roles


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
