"""IEMOCAP: Session<N>/sentences/wav/<dialog>/*.wav, with labels in Session<N>/dialog/EmoEvaluation/*.txt."""

import re
from pathlib import Path

from data_prep.finding import add_label, annotation_lines, audio_by_stem, find_annotations, pair_with_audio
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Utterance
from ser_gan.errors import InputError

EMOTIONS = {
    **{"ang": "angry", "hap": "happy", "exc": "excited", "neu": "neutral", "sad": "sad", "fru": "frustrated"},
    **{"sur": "surprised", "fea": "fearful", "dis": "disgusted", "oth": "", "xxx": ""},
}
PUBLISHED = CorpusCounts(
    total=7_529,
    classes={
        **{"angry": 1_103, "happy": 1_636, "neutral": 1_708, "sad": 1_084},
        **{"frustrated": 1_849, "surprised": 107, "fearful": 40, "disgusted": 2},
    },
    sessions={"Ses01": 1_085, "Ses02": 1_023, "Ses03": 1_151, "Ses04": 1_031, "Ses05": 1_241},
)
# The speaker's sex is the letter in the last part, not the one after the session number.
_NAME = re.compile(r"Ses0[1-5][FM]_\w+_[FM]\d{3}")
_SUMMARY = re.compile(rf"\[[^\]]*\]\s+({_NAME.pattern})\s+({'|'.join(EMOTIONS)})\s+\[.*")


def read(root: str | Path) -> Listing:
    """Lists the utterances that have an agreed emotion, with excited merged into happy."""
    listing = Listing(published=PUBLISHED)
    labels: dict[str, str] = {}
    # The subfolders of EmoEvaluation hold single raters' files.
    for file in find_annotations(root, lambda file: file.parent.name == "EmoEvaluation", listing):
        _read_labels(file, labels)
    for name, emotion, file in pair_with_audio(labels, audio_by_stem(root, _NAME, listing), listing):
        session, label = name[:5], "happy" if emotion == "excited" else emotion
        listing.utterances.append(
            Utterance(name, file, label=label, speaker=session + name[-4], session=session, original_label=emotion)
        )
    return listing


def _read_labels(file: Path, labels: dict[str, str]) -> None:
    for place, line in annotation_lines(file):
        if summary := _SUMMARY.fullmatch(line):
            add_label(labels, place, summary[1], EMOTIONS[summary[2]])
        elif line.startswith("["):
            raise InputError(f"{place} is not `[start - end] utterance emotion [V, A, D]` with a known emotion.")
