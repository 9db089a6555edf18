"""Finds a corpus's files and pairs audio with labels."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from data_prep.utterances import Listing, Published, Skipped, Utterance
from ser_gan.errors import InputError, some_of
from ser_gan.names import AUDIO_ENDINGS


def find_files(root: str | Path, endings: Collection[str], listing: Listing) -> Iterator[Path]:
    """Yields the files with these endings at any depth, in sorted order, and counts all others as left out."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}.")

    visited, annotations = set(), set(listing.annotations)
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        real_folder = Path(folder).resolve()
        if real_folder in visited:  # a second link to it, or a loop
            listing.leave_out(folder, "a second link to a folder")
            subfolders.clear()
            continue
        visited.add(real_folder)
        for name in sorted(name for name in (*subfolders, *names) if name.startswith(".")):
            listing.leave_out(str(Path(folder, name)), "hidden")  # such as macOS's `._` side files
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if file.suffix.lower() in endings:
                yield file
            elif file not in annotations:
                listing.leave_out(str(file), "files of other endings")


def find_annotations(root: str | Path, is_annotation: Callable[[Path], bool], listing: Listing) -> list[Path]:
    """Returns the text files that hold a corpus's labels. The search for its audio counts the files that do not."""
    listing.annotations += filter(is_annotation, find_files(root, [".txt"], Listing()))
    return listing.annotations


def leave_out_all_but(root: str | Path, used: Collection[Path], listing: Listing) -> None:
    """Counts the files and folders that lie beside the used folders, from `root` down."""
    if Path(root) not in used:
        for path in sorted(Path(root).iterdir()):
            if any(folder.is_relative_to(path) for folder in used):
                leave_out_all_but(path, used, listing)
            else:
                listing.leave_out(str(path), f"outside {' and '.join(folder.name for folder in used)}")


def audio_files(path: str | Path, listing: Listing) -> list[Path]:
    """Returns the file itself, or all audio below a folder."""
    files = [Path(path)] if Path(path).is_file() else list(find_files(path, AUDIO_ENDINGS, listing))
    if not files:
        raise InputError(f"{path}: holds no audio or video files ({some_of(AUDIO_ENDINGS, 5)}).")
    return files


def list_audio(paths: Sequence[str | Path]) -> Listing:
    """Lists audio files and all audio below folders, with each file's path as its id. It opens none of them."""
    listing = Listing()
    for file in dict.fromkeys(file for path in paths for file in audio_files(path, listing)):
        listing.utterances.append(Utterance(printable(str(file)), file))
    return listing


def printable(name: str) -> str:
    """A file name as valid text, even if its bytes are not."""
    return name.encode(errors="backslashreplace").decode()


def annotation_lines(file: str | Path) -> Iterator[tuple[str, str]]:
    """Each line with its place for messages. Only ASCII fields are used, so other bytes do not matter."""
    with Path(file).open(encoding="utf-8-sig", errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            yield f"{file}: line {number:,}", line.strip()


def audio_by_stem(root: str | Path, pattern: re.Pattern[str], listing: Listing) -> dict[str, Path]:
    """The audio whose name fits the corpus's pattern, once for each name, sorted by name."""
    found: dict[str, Path] = {}
    files = find_files(root, AUDIO_ENDINGS, listing)
    for file in sorted(files, key=lambda file: AUDIO_ENDINGS.index(file.suffix.lower())):
        if not pattern.fullmatch(file.stem):
            listing.leave_out(file.name, "not named like this corpus's utterances")
        elif found.setdefault(file.stem, file) != file:
            listing.leave_out(str(file), "a second file of the same name")
    return dict(sorted(found.items()))


def list_by_name(
    root: str | Path,
    pattern: re.Pattern[str],
    published: Published,
    describe: Callable[[re.Match[str], Path], Utterance],
) -> Listing:
    """For corpora whose file names say everything."""
    listing = Listing(published=published)
    for stem, file in audio_by_stem(root, pattern, listing).items():
        name = pattern.fullmatch(stem)
        assert name is not None
        listing.utterances.append(describe(name, file))
    return listing


def pair_with_audio(
    labels: dict[str, str], audio: dict[str, Path], listing: Listing
) -> Iterator[tuple[str, str, Path]]:
    """Id, label and file of each labelled utterance. A label of "" means that there is no emotion to keep."""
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
    if labels.setdefault(name, label) != label:
        raise InputError(f"{place} gives {name} a second, different label.")
