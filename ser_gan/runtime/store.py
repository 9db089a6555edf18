"""Finished work and checkpoints on disk, each under a hash of all that decides its outcome."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.errors import InputError
from ser_gan.runtime.archives import AnyPath, Arrays, read_arrays, write_arrays
from ser_gan.runtime.locks import locked

# tests/ser_gan/test_algorithm_version.py holds these to what is computed.
ALGORITHM_VERSION = 3  # raise it with any change to a result
GENERATOR_VERSION = 1  # raise it too if samplers learn otherwise, which discards days of stored training


def digest(*parts: Any) -> str:
    """A hash of numbers, text, arrays, tables, dataclasses, and lists and dictionaries of them."""

    def describe(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            content = hashlib.sha256(np.ascontiguousarray(value).view(np.uint8).data)
            return [value.dtype.str, value.shape, content.hexdigest()]
        if hasattr(value, "content_hash"):  # a table, which keeps its own
            return value.content_hash
        return [type(value).__name__, {spec.name: getattr(value, spec.name) for spec in fields(value)}]

    return hashlib.sha256(json.dumps(parts, default=describe, sort_keys=True).encode()).hexdigest()


def work_key(kind: str, *parts: Any) -> str:
    return f"{kind}-{digest(GENERATOR_VERSION, *parts)[:20]}"


@dataclass(frozen=True)
class Checkpoint:
    """Holds the state of a training in one file. With no path it keeps nothing."""

    path: AnyPath | None = None
    lasting: bool = False  # a checkpoint that also keeps the final state, for a longer run to go on from

    def read(self) -> Arrays | None:
        """None where the file is absent or damaged: the store is a cache, so the work is done again."""
        try:
            return read_arrays(self.path) if self.path else None
        except FileNotFoundError, InputError:
            return None

    def write(self, arrays: Arrays) -> None:
        if self.path:
            write_arrays(self.path, arrays)


@dataclass(frozen=True)
class Store:
    """A cache in a folder. With no folder it keeps nothing."""

    folder: AnyPath | None = None

    def _file(self, key: str, name: str) -> Path | None:
        return None if self.folder is None else Path(self.folder, key, name)

    def has(self, key: str) -> bool:
        """Whether the result is there and whole."""
        return self.get(key) is not None

    def get(self, key: str) -> Arrays | None:
        return Checkpoint(self._file(key, "result.npz")).read()

    def lasting_checkpoint(self, key: str) -> Checkpoint:
        return Checkpoint(self._file(key, "lasting.npz"), lasting=True)

    def get_or_make(self, key: str, make: Callable[[Checkpoint], Arrays]) -> Arrays:
        """The stored result, or else `make(checkpoint)`. Of several processes, one makes it and the rest wait."""
        if self.folder is None:
            return make(Checkpoint())
        entry = Path(self.folder, key)
        entry.mkdir(parents=True, exist_ok=True)
        with locked(entry / "lock", wait=True):
            result = self.get(key)
            if result is None:
                result = make(Checkpoint(entry / "checkpoint.npz"))
                write_arrays(entry / "result.npz", result)
            for leftover in [entry / "checkpoint.npz", *entry.glob(".partial-*")]:
                leftover.unlink(missing_ok=True)
            return result
