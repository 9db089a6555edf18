"""When two spellings name the same speaker, session or utterance. Reading, joining and the leak guard all ask here."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

# In order of preference, where a corpus has one clip in several formats.
AUDIO_ENDINGS = (
    *(".wav", ".sph", ".flac", ".aiff", ".aif", ".aifc", ".caf", ".au", ".snd", ".w64", ".rf64", ".bwf", ".wv", ".ape"),
    *(".ogg", ".oga", ".opus", ".spx", ".mp3", ".mp2", ".m4a", ".m4b", ".aac", ".ac3", ".wma", ".amr", ".awb", ".3ga"),
    *(".gsm", ".dss", ".mka", ".weba", ".webm", ".mp4", ".m4v", ".mov", ".3gp", ".3gpp", ".3g2", ".mkv", ".avi"),
    *(".wmv", ".asf", ".flv", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".vob", ".mxf", ".dv", ".ogv"),
    *(".wave", ".qta", ".qt", ".m4r", ".f4v", ".m2t", ".eac3", ".mpga"),
)
_NAME_AND_START = re.compile(
    rf"(.*?)(?:{'|'.join(map(re.escape, AUDIO_ENDINGS))})?(?:@(\d+\.\d{{3}}))?", re.IGNORECASE | re.DOTALL
)
_ANY_START = "any"


def name_key(name: str) -> str:
    """One key for all spellings of a speaker or a session: S03, s03, "S 3" and s_03, or 03, 3 and 3.0."""
    text = re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", name).casefold().strip())
    words = re.findall(r"\d+|[^\d\s_.-]+", text)
    return " ".join(word.lstrip("0") or "0" for word in words) or text


def name_mark(name: str) -> int:
    """Returns a number by which a saved model knows a speaker's name again, without holding it."""
    return zlib.crc32(name_key(name).encode(errors="replace"))


def segment_id(name: str, start: float) -> str:
    """Returns the id of the segment of a file that begins at `start` seconds."""
    return f"{name}@{start:.3f}"


class UtteranceName(NamedTuple):
    parts: tuple[str, ...]  # the folders, and the file's name without its audio ending
    start: str | None  # of a segment, in seconds with three decimals

    @classmethod
    def parse(cls, name: str, start: float | None = None) -> UtteranceName:
        match = _NAME_AND_START.fullmatch(unicodedata.normalize("NFC", name))
        assert match is not None
        parts = tuple(part for part in re.split(r"[/\\]", match[1]) if part not in ("", "."))
        return cls(parts, match[2] if start is None else f"{start:.3f}")


class UtteranceIndex:
    """Finds the rows whose path ends with a given path, or is its end. Letter case counts only to tell rows apart."""

    def __init__(self, rows: Iterable[tuple[int, UtteranceName]]) -> None:
        self._whole: dict[object, list[tuple[int, tuple[str, ...]]]] = defaultdict(list)
        self._tails: dict[object, list[tuple[int, tuple[str, ...]]]] = defaultdict(list)
        for row, (parts, start) in rows:
            folded = tuple(map(str.casefold, parts))
            for when in (start, _ANY_START):
                for first in range(len(parts)):
                    (self._tails if first else self._whole)[folded[first:], when].append((row, parts[first:]))

    def find(self, name: UtteranceName) -> list[int]:
        """A segment finds its own rows if there are any, and otherwise those of its whole file."""
        folded = tuple(map(str.casefold, name.parts))
        places = [(self._whole, 0), (self._tails, 0), *((self._whole, first) for first in range(1, len(folded)))]
        for when in (name.start, None) if name.start else (_ANY_START,):
            for index, first in places:
                if found := index.get((folded[first:], when)):
                    return [row for row, parts in found if parts == name.parts[first:]] or [row for row, _ in found]
        return []
