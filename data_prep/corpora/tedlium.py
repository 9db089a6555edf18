"""TED-LIUM 1 to 3: stm/*.stm and sph/*.sph, directly below the input or below its train/ or data/."""

import re
from collections.abc import Iterator
from pathlib import Path

from data_prep.finding import annotation_lines, audio_by_stem, leave_out_all_but
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Skipped, Utterance
from ser_gan.errors import InputError

TRAIN_SEGMENTS = {"tedlium_release1": 56_803, "tedlium_release2": 92_973, "tedlium_release-3": 268_263}
_TRAIN_FOLDERS = ("train", "data")
_TIME = r"(\d{1,6}(?:\.\d*)?|\.\d+)"
_SEGMENT = re.compile(rf"(\S+)\s+\S+\s+(\S+)\s+{_TIME}\s+{_TIME}(?:\s.*)?")


def read(root: str | Path) -> Listing:
    """Lists the segments in the STM files, as spans of their talks."""
    part = next((Path(root, name) for name in ("", *_TRAIN_FOLDERS) if Path(root, name, "stm").is_dir()), None)
    if part is None:
        return Listing()
    release = part.resolve().parent.name.lower() if part.resolve().name in _TRAIN_FOLDERS else ""
    listing = Listing(published=CorpusCounts(TRAIN_SEGMENTS.get(release)))
    audio = audio_by_stem(part / "sph", re.compile(".*"), listing)
    ids, talks = set(), set()
    listing.annotations = list(listing.find(part / "stm", [".stm"]))
    for stm in listing.annotations:
        for talk, speaker, start, end in _segments(stm, listing):
            name = f"{talk}-{round(start * 1000):07}-{round(end * 1000):07}"
            if name in ids:
                listing.leave_out(name, "a second line with the same times")
            elif talk in audio:
                listing.utterances.append(Utterance(name, audio[talk], start, end, speaker=speaker))
            else:
                listing.skipped.append(Skipped(name, f"there is no sph/{talk}.sph"))
            ids.add(name)
            talks.add(talk)
    listing.skipped += [Skipped(str(file), "has no STM lines") for talk, file in audio.items() if talk not in talks]
    leave_out_all_but(root, [part / "sph", part / "stm"], listing)
    return listing


def _segments(stm: Path, listing: Listing) -> Iterator[tuple[str, str, float, float]]:
    for place, line in annotation_lines(stm):
        if not line or line.startswith(";;"):
            continue
        if "ignore_time_segment_in_scoring" in line.lower():
            listing.leave_out(place, "placeholder lines, marked to be ignored")
            continue
        if not (segment := _SEGMENT.fullmatch(line)):
            raise InputError(f"{place} is not `talk channel speaker start end <tags> words`.")
        yield segment[1], segment[2], float(segment[3]), float(segment[4])
