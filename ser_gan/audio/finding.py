"""Finds the audio files below folders, and counts what it passes over."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ser_gan.errors import InputError, some_of
from ser_gan.names import AUDIO_ENDINGS

_OUR_OWN = re.compile(r"\..+\.(lock|unfinished)")  # beside an output that lies among the recordings


@dataclass(kw_only=True)
class FileSearch:
    """Looks for files, and remembers what it left out and why. That is no failure, but the user is told."""

    left_out: dict[str, list[str]] = field(default_factory=dict)  # reason -> names
    annotations: list[Path] = field(default_factory=list)  # these gave labels or times, so they are not left out

    def find(self, root: str | Path, endings: Collection[str]) -> Iterator[Path]:
        """Yields the files with these endings at any depth, in sorted order, and counts all others as left out."""

        def refuse(error: OSError) -> None:
            raise InputError(f"{error.filename}: {error.strerror}.")

        visited, annotations = set(), set(self.annotations)
        for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
            real_folder = Path(folder).resolve()
            if real_folder in visited:  # a second link to it, or a loop
                self.leave_out(folder, "a second link to a folder")
                subfolders.clear()
                continue
            visited.add(real_folder)
            for name in sorted(name for name in (*subfolders, *names) if name.startswith(".")):
                self.leave_out(str(Path(folder, name)), "hidden")  # such as macOS's `._` side files
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
                if file.suffix.lower() in endings:
                    yield file
                elif file not in annotations:
                    self.leave_out(str(file), "files of other endings")

    def audio_files(self, path: str | Path) -> list[Path]:
        """Returns the file itself, or all audio below a folder."""
        files = [Path(path)] if Path(path).is_file() else list(self.find(path, AUDIO_ENDINGS))
        if not files:
            raise InputError(f"{path}: holds no audio or video files ({some_of(AUDIO_ENDINGS, 5)}).")
        return files

    def leave_out(self, name: str, reason: str) -> None:
        """Counts a file, a folder or a line as passed over."""
        if not _OUR_OWN.fullmatch(Path(name).name):
            self.left_out.setdefault(reason, []).append(name)

    def left_out_lines(self) -> list[str]:
        """Returns one sentence for each reason that something was passed over."""
        return [f"Left out {len(names):,} ({reason}): {some_of(names)}" for reason, names in self.left_out.items()]


def printable(name: str) -> str:
    """Returns a file name as valid text, even if its bytes are not."""
    return name.encode(errors="backslashreplace").decode()
