"""A folder with audio files at any depth."""

from dataclasses import replace
from pathlib import Path

from data_prep.finding import audio_files, printable
from data_prep.utterances import Listing, Utterance
from ser_gan.errors import InputError


def read(root: Path) -> Listing:
    base = root.parent if root.is_file() else root
    return Listing([Utterance(printable(file.relative_to(base).as_posix()), file) for file in audio_files(root)])


def read_labelled(root: Path) -> Listing:
    """A file's label is the name of the subfolder of `root` that it is in."""
    utterances = read(root).utterances
    for utterance in utterances:
        if "/" not in utterance.id:
            raise InputError(f"{utterance.file}: is in no subfolder of {root}, so it has no label.")
    return Listing([replace(utterance, label=utterance.id.split("/")[0]) for utterance in utterances])
