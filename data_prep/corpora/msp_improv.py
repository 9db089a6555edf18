"""MSP-IMPROV: MSP-IMPROV-*.wav at any depth, with labels in Evaluation.txt or Evalution.txt."""

import re
from pathlib import Path

from data_prep.finding import add_label, annotation_lines, audio_by_stem, find_annotations, pair_with_audio
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Utterance
from ser_gan.errors import InputError

EMOTIONS = {"A": "angry", "H": "happy", "N": "neutral", "S": "sad", "O": "", "X": ""}
PUBLISHED = CorpusCounts(total=7_798, classes={"angry": 792, "happy": 2_644, "neutral": 3_477, "sad": 885})
_LABEL_FILES = ("evaluation", "evalution")  # some copies have the misspelling
# S<NN><E> is the sentence and the intended emotion: neither the session nor the label.
_TAIL = r"-IMPROV-S\d\d[A-Z]-[FM]0[1-6]-[A-Z]-[FM]{2}\d+"
_NAME = re.compile(f"MSP{_TAIL}")
_SUMMARY = re.compile(rf"UTD({_TAIL})\.avi\s*;\s*([{''.join(EMOTIONS)}])\s*;.*")


def read(root: str | Path) -> Listing:
    """Lists the utterances that have an agreed emotion."""
    listing = Listing(published=PUBLISHED)
    label_files = find_annotations(root, lambda file: file.stem.lower() in _LABEL_FILES, listing)
    if not label_files:
        raise InputError(f"{root}: holds no Evaluation.txt or Evalution.txt. Name the folder that does.")
    labels: dict[str, str] = {}
    for file in label_files:
        _read_labels(file, labels)
    for name, label, file in pair_with_audio(labels, audio_by_stem(root, _NAME, listing), listing):
        speaker = name.split("-")[3]
        listing.utterances.append(Utterance(name, file, label=label, speaker=speaker, session=speaker[-1]))
    return listing


def _read_labels(file: Path, labels: dict[str, str]) -> None:
    for place, line in annotation_lines(file):
        if summary := _SUMMARY.fullmatch(line):
            add_label(labels, place, f"MSP{summary[1]}", EMOTIONS[summary[2]])
        elif line.startswith("UTD-IMPROV-"):
            raise InputError(f"{place} is not `UTD-IMPROV-<id>.avi; <emotion>; ...` with a known emotion.")
