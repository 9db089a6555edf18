"""A folder with audio files at any depth."""

from dataclasses import replace
from pathlib import Path

from data_prep.utterances import Listing
from ser_gan.audio.finding import printable
from ser_gan.audio.spans import Utterance
from ser_gan.errors import InputError


def read(root: str | Path) -> Listing:
    """Lists every audio file, with its path below `root` as its id."""
    base, listing = Path(root).parent if Path(root).is_file() else root, Listing()
    for file in listing.audio_files(root):
        listing.utterances.append(Utterance(printable(file.relative_to(base).as_posix()), file))
    return listing


def labelled_by_subfolder(listing: Listing, root: str | Path) -> Listing:
    """Labels each listed file with the name of the subfolder of `root` that it is in."""
    for utterance in listing.utterances:
        if "/" not in utterance.id:
            raise InputError(f"{utterance.file}: is in no subfolder of {root}, so it has no label.")
    listing.utterances = [replace(each, label=each.id.split("/")[0]) for each in listing.utterances]
    return listing
