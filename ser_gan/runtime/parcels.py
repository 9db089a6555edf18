"""Packs a task for another machine. Its large arrays go into a shared folder, each once for all tasks."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.runtime.store import digest

LARGE_BYTES = 100_000


class Packer:
    """Names each array's file by its content, so that equal tables of several folds are one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[int, tuple[np.ndarray, str]] = {}  # holding the array keeps its id its own

    def _file_of(self, value: object) -> str | None:
        if not isinstance(value, np.ndarray) or value.nbytes < LARGE_BYTES or value.dtype.hasobject:
            return None
        if id(value) not in self._files:
            if not (file := self._folder / f"{digest(value)}.npy").exists():
                np.save(file, value)
            self._files[id(value)] = value, str(file)
        return self._files[id(value)][1]

    def packed(self, task: object) -> bytes:
        file_of = self._file_of

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> str | None:
                return file_of(value)

        Pickler(stream := io.BytesIO()).dump(task)
        return stream.getvalue()


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, file: str) -> np.ndarray:
        return np.asarray(np.load(file, mmap_mode="c"))


def unpacked(parcel: bytes) -> Any:
    """Returns the task. Workers on one machine share its arrays' memory."""
    return _Unpickler(io.BytesIO(parcel)).load()
