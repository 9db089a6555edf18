"""RAVDESS speech: Actor_<NN>/03-01-<emotion>-<intensity>-<statement>-<repetition>-<actor>.wav."""

import re
from pathlib import Path

from data_prep.finding import list_by_name
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Utterance

EMOTIONS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgusted", "surprised")  # 01 to 08
PUBLISHED = CorpusCounts(1_440, dict.fromkeys(EMOTIONS, 192) | {"neutral": 96})
_NAME = re.compile(r"03-01-0(?P<emotion>[1-8])-\d\d-\d\d-\d\d-(?P<actor>\d\d)")  # 03-02 is song


def read(root: str | Path) -> Listing:
    """Lists the spoken clips, with the actor and the emotion from each name."""
    return list_by_name(root, _NAME, PUBLISHED, _describe)


def _describe(name: re.Match[str], file: Path) -> Utterance:
    return Utterance(name[0], file, label=EMOTIONS[int(name["emotion"]) - 1], speaker=name["actor"])
