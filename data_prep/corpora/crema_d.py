"""CREMA-D: AudioWAV/<actor>_<sentence>_<emotion>_<level>.wav."""

import re
from pathlib import Path

from data_prep.finding import leave_out_all_but, list_by_name
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Utterance

EMOTIONS = {
    "ANG": "angry",
    "DIS": "disgusted",
    "FEA": "fearful",
    "HAP": "happy",
    "NEU": "neutral",
    "SAD": "sad",
}
PUBLISHED = CorpusCounts(7_442, dict.fromkeys(EMOTIONS.values(), 1_271) | {"neutral": 1_087})
_NAME = re.compile(rf"(?P<actor>\d{{4}})_[A-Z]{{3}}_(?P<emotion>{'|'.join(EMOTIONS)})_(LO|MD|HI|XX?)")


def read(root: str | Path) -> Listing:
    """Lists the clips, with the actor and the emotion from each name."""
    wav_folder = Path(root, "AudioWAV")  # AudioMP3, beside it, holds every clip again
    used = wav_folder if wav_folder.is_dir() else Path(root)
    listing = list_by_name(used, _NAME, PUBLISHED, _describe)
    leave_out_all_but(root, [used], listing)
    return listing


def _describe(name: re.Match[str], file: Path) -> Utterance:
    corrected = re.sub("_X$", "_XX", name[0])  # older copies misspell one name
    return Utterance(corrected, file, label=EMOTIONS[name["emotion"]], speaker=name["actor"])
