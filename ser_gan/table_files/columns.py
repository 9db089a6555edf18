"""What each column of a file is for, by its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import repeated_items

# Role -> the names that it goes by, the preferred one first. Names are compared by `plain_name`.
ROLE_NAMES = {
    "id": ("id", "utteranceid", "uttid"),
    "file": ("file", "filename", "filepath", "path", "wav", "audio", "name"),
    "label": ("label", "emotion", "emotionlabel", "labels"),
    "speaker": (
        *("speaker", "speakerid", "spk", "spkid", "spkr", "actor", "actorid"),
        *("subject", "subjectid", "participant", "participantid"),
    ),
    "session": ("session", "sessionid"),
    "original_label": ("originallabel",),
    "synthetic": ("synthetic",),
    "start": ("start", "starttime"),
    "end": ("end", "endtime"),
    "index": ("", "unnamed0", "indexlevel0", "index"),  # what pandas and R make of a row index
}
_ANY_ROLE = {name for names in ROLE_NAMES.values() for name in names}

# Often numbers, but facts about a row rather than measurements of its sound.
_NO_FEATURE = re.compile(
    r"frametime|frameindex|class|target|row|idx|level0|talker"
    r"|(class|label|emotion|row|speaker|spk|talker|actor|subject|session)(id|idx|index|code|no|nr|num|number)"
    r"|(unnamed|indexlevel)\d+|fold|split|age|sex|gender|valence|arousal|activation|dominance"
)
_SOME_ID = re.compile(r".*([\W_][Ii][Dd]|[a-z]I[Dd])")  # clip_id and clipID, but not centroid


def plain_name(name: str) -> str:
    """Makes one name of "Speaker ID", "speaker_id" and "speakerId"."""
    return re.sub(r"[\W_]", "", name.lower())


def names_a_role(name: str) -> bool:
    return plain_name(name) in _ANY_ROLE - {""}


@dataclass(frozen=True)
class Columns:
    roles: dict[str, int]  # role -> position in the file
    candidates: list[int]  # positions of the columns that are features if they hold numbers


def sort_columns(path: Path, names: Sequence[str]) -> Columns:
    plain = [plain_name(name) for name in names]
    keys = [key if key in _ANY_ROLE else name for key, name in zip(plain, names, strict=True)]
    if repeated := repeated_items(filter(None, keys)):
        raise InputError(f"{path}: more than one column is named {some_of(repeated)}.")
    roles = {}
    for role, accepted in ROLE_NAMES.items():
        if present := [name for name in accepted if name in plain]:
            roles[role] = plain.index(present[0])
    candidates = [
        at
        for at, key in enumerate(plain)
        if key not in _ANY_ROLE and not _NO_FEATURE.fullmatch(key) and not _SOME_ID.fullmatch(names[at])
    ]
    return Columns(roles, candidates)
