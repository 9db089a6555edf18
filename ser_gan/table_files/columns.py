"""Finds the columns that describe a row: its id, label, speaker and so on."""

from collections import Counter
from collections.abc import Collection, Iterable

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError
from ser_gan.table_files.choosing import fitting, named, plain_name
from ser_gan.table_files.contents import TableFile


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
    "original_label": ("originallabel",),
    "synthetic": ("synthetic",),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
    "index": ("", "unnamed0", "indexlevel0", "index"),  # what pandas and R make of a row index
}
_ANY_ROLE = {name for names in ROLE_NAMES.values() for name in names} - {""}
_MAY_SHARE_A_COLUMN = {"speaker", "session"}


def names_a_role(name: str) -> bool:
    return plain_name(name) in _ANY_ROLE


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


def check_named_once(file: TableFile, columns: Collection[int]) -> None:
    """Refuses a column that shares its name with another."""
    counts = Counter(file.names)
    for at in columns:
        if counts[file.names[at]] > 1:
            raise InputError(f"{file.path}: more than one column is named {file.names[at]}.")
