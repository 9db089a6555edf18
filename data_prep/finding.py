"""Finds a corpus's files and pairs audio with labels."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio.spans import Skipped, Utterance
from ser_gan.errors import InputError
from ser_gan.names import AUDIO_ENDINGS


def find_annotations(root: str | Path, is_annotation: Callable[[Path], bool], listing: Listing) -> list[Path]:
    """Returns the text files that hold a corpus's labels. The search for its audio counts the files that do not."""
    listing.annotations += filter(is_annotation, Listing().find(root, [".txt"]))
    return listing.annotations


def leave_out_all_but(root: str | Path, used: Collection[Path], listing: Listing) -> None:
    """Counts the files and folders that lie beside the used folders, from `root` down."""
    if Path(root) not in used:
        for path in sorted(Path(root).iterdir()):
            if any(folder.is_relative_to(path) for folder in used):
                leave_out_all_but(path, used, listing)
            else:
                listing.leave_out(str(path), f"outside {' and '.join(folder.name for folder in used)}")


def annotation_lines(file: str | Path) -> Iterator[tuple[str, str]]:
    """Yields each line with its place for messages. Only ASCII fields are used, so other bytes do not matter."""
    with Path(file).open(encoding="utf-8-sig", errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            yield f"{file}: line {number:,}", line.strip()


def audio_by_stem(root: str | Path, pattern: re.Pattern[str], listing: Listing) -> dict[str, Path]:
    """Returns the audio whose name fits the corpus's pattern, once for each name, sorted by name."""
    found: dict[str, Path] = {}
    for file in sorted(listing.find(root, AUDIO_ENDINGS), key=lambda file: AUDIO_ENDINGS.index(file.suffix.lower())):
        if not pattern.fullmatch(file.stem):
            listing.leave_out(file.name, "not named like this corpus's utterances")
        elif found.setdefault(file.stem, file) != file:
            listing.leave_out(str(file), "a second file of the same name")
    return dict(sorted(found.items()))


def list_by_name(
    root: str | Path,
    pattern: re.Pattern[str],
    published: CorpusCounts,
    describe: Callable[[re.Match[str], Path], Utterance],
) -> Listing:
    """Lists a corpus whose file names say everything."""
    listing = Listing(published=published)
    for stem, file in audio_by_stem(root, pattern, listing).items():
        if name := pattern.fullmatch(stem):
            listing.utterances.append(describe(name, file))
    return listing


def pair_with_audio(
    labels: dict[str, str], audio: dict[str, Path], listing: Listing
) -> Iterator[tuple[str, str, Path]]:
    """Yields the id, label and file of each labelled utterance. A label of "" means no emotion to keep."""
    for name in sorted({*labels, *audio}):
        if name not in labels:
            listing.skipped.append(Skipped(str(audio[name]), "has no label"))
        elif not labels[name]:
            listing.leave_out(name, "no agreed emotion, or rated as other")
        elif name not in audio:
            listing.skipped.append(Skipped(name, "has a label but no audio"))
        else:
            yield name, labels[name], audio[name]


def add_label(labels: dict[str, str], place: str, name: str, label: str) -> None:
    """Records an utterance's label, and refuses a second one that differs."""
    if labels.setdefault(name, label) != label:
        raise InputError(f"{place} gives {name} a second, different label.")
