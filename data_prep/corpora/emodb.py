"""Berlin EmoDB: wav/<speaker><text><emotion><take>.wav, such as 03a01Fa.wav."""

import re
from pathlib import Path

from data_prep.finding import list_by_name
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Utterance

# The letters are German: F is Freude and A is Angst.
EMOTIONS = {
    "W": "angry",
    "L": "bored",
    "E": "disgusted",
    "A": "fearful",
    "F": "happy",
    "T": "sad",
    "N": "neutral",
}
PUBLISHED = CorpusCounts(
    535, {"angry": 127, "bored": 81, "disgusted": 46, "fearful": 69, "happy": 71, "sad": 62, "neutral": 79}
)
_NAME = re.compile(rf"(?P<speaker>\d\d)[ab]\d\d(?P<emotion>[{''.join(EMOTIONS)}])[a-z]")


def read(root: str | Path) -> Listing:
    """Lists the clips, with the speaker and the emotion from each name."""
    return list_by_name(root, _NAME, PUBLISHED, _describe)


def _describe(name: re.Match[str], file: Path) -> Utterance:
    return Utterance(name[0], file, label=EMOTIONS[name["emotion"]], speaker=name["speaker"])
