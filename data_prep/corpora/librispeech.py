"""LibriSpeech: <speaker>-<chapter>-<number>.flac at any depth."""

import re
from pathlib import Path

from data_prep.finding import list_by_name
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Utterance

_NAME = re.compile(r"(?P<speaker>\d+)-\d+-\d{4}")


def read(root: str | Path) -> Listing:
    """Lists the clips, with the speaker from each name and no label."""
    return list_by_name(
        root, _NAME, CorpusCounts(), lambda name, file: Utterance(name[0], file, speaker=name["speaker"])
    )
