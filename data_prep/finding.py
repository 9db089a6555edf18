"""Finds a corpus's files and pairs audio with labels."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from data_prep.utterances import Listing, Published, Skipped, Utterance
from ser_gan.errors import InputError

# In order of preference, where a corpus has one clip in several formats.
_READABLE = (".wav", ".sph", ".flac", ".aiff", ".aif", ".ogg", ".opus", ".mp3")
# The others are listed too, so that they are reported as unreadable and not passed over in silence.
AUDIO_ENDINGS = (*_READABLE, ".m4a", ".aac", ".wma", ".amr", ".webm")


def find_files(root: Path, endings: Collection[str]) -> Iterator[Path]:
    """Files at any depth, in sorted order. Hidden names, such as macOS's `._` side files, are passed over."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}.")

    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        real_folder = Path(folder).resolve()
        if real_folder in visited:  # a second link to it, or a loop
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in endings)


def audio_files(path: Path) -> list[Path]:
    """The file itself, or all audio below a folder."""
    files = [path] if path.is_file() else list(find_files(path, AUDIO_ENDINGS))
    if not files:
        raise InputError(f"{path}: holds no audio files ({', '.join(_READABLE)}).")
    return files


def printable(name: str) -> str:
    """A file name as valid text, even if its bytes are not."""
    return name.encode(errors="backslashreplace").decode()


def annotation_lines(file: Path) -> Iterator[tuple[str, str]]:
    """Each line with its place for messages. Only ASCII fields are used, so other bytes do not matter."""
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            yield f"{file}: line {number:,}", line.strip()


def audio_by_stem(root: Path, pattern: re.Pattern[str], listing: Listing) -> dict[str, Path]:
    """The audio whose name fits the corpus's pattern, once for each name, sorted by name."""
    found: dict[str, Path] = {}
    for file in sorted(find_files(root, _READABLE), key=lambda file: _READABLE.index(file.suffix.lower())):
        if not pattern.fullmatch(file.stem):
            listing.leave_out(file.name, "not named like this corpus's utterances")
        elif found.setdefault(file.stem, file) != file:
            listing.leave_out(str(file), "a second file of the same name")
    return dict(sorted(found.items()))


def list_by_name(
    root: Path,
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
