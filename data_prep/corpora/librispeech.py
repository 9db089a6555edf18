"""LibriSpeech: <speaker>-<chapter>-<number>.flac at any depth."""

import re
from pathlib import Path

from data_prep.finding import list_by_name
from data_prep.utterances import Listing, Published, Utterance

_NAME = re.compile(r"(?P<speaker>\d+)-\d+-\d{4}")


def read(root: str | Path) -> Listing:
    return list_by_name(root, _NAME, Published(), lambda name, file: Utterance(name[0], file, speaker=name["speaker"]))
