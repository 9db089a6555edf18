"""Named arrays in one .npz file, written atomically and read without pickle."""

import hashlib
import json
import math
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, BinaryIO, Union, get_args, get_origin

import numpy as np

from ser_gan.errors import InputError
from ser_gan.runtime.files import atomic_path

Arrays = dict[str, np.ndarray]
AnyPath = str | PathLike[str]


@contextmanager
def as_damage(path: AnyPath) -> Iterator[None]:
    """Reports a failure to make sense of a file's content as one line. A damaged file can cause any exception."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, InputError) and str(error).startswith(f"{path}:"):
            raise
        raise InputError(f"{path}: the file is damaged, or ser-gan did not write it.") from error


def write_arrays(path: AnyPath, arrays: Arrays) -> None:
    with atomic_path(Path(path)) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: AnyPath) -> Arrays:
    """All the arrays as they were written, or else an error."""
    with Path(path).open("rb") as file, as_damage(path):
        _check_members(file)
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        if not all(isinstance(array, np.ndarray) for array in arrays.values()):
            raise ValueError("a member is no array")
        return arrays


def _check_members(file: BinaryIO) -> None:
    """A damaged directory can hide members, and NumPy stops short of a checksum where a damaged shape says so."""
    with zipfile.ZipFile(file) as archive:
        file.seek(-12, os.SEEK_END)  # the count of members, in the zip file's last record
        if int.from_bytes(file.read(2), "little") != min(len(archive.namelist()), 0xFFFF) or archive.testzip():
            raise ValueError("a member is lost or changed")


def check_format(path: AnyPath, header: Any, kind: str, version: int) -> None:
    """Refuses a header of another kind of file, or of a version that this release does not know."""
    if not isinstance(header, dict) or header.get("format") != kind:
        raise InputError(f"{path}: this is not a {kind} file.")
    found = header.get("format_version")
    if type(found) is not int or found < 1:
        raise InputError(f"{path}: the file is damaged: it has no format version.")
    if found > version:
        raise InputError(
            f"{path}: format version {found} is newer than this release reads ({version}). Upgrade ser-gan."
        )


def _has_type(value: Any, kind: Any) -> bool:
    """Whether a value from JSON fits an annotation, such as `list[str] | None`."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        return any(_has_type(value, part) for part in parts)
    if origin in (list, tuple):
        return isinstance(value, list) and all(_has_type(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_has_type(item, parts[1]) for item in value.values())
    if kind is bool:
        return value in (False, True)
    return kind is Any or isinstance(value, int | float if kind is float else kind)


def check_fields(header: Mapping[str, Any], types: Mapping[str, Any]) -> None:
    """Raises TypeError unless `header` has each field, with a value of its type."""
    for name, kind in types.items():
        if name not in header or not _has_type(header[name], kind):
            raise TypeError(f"{name} is missing, or is no {kind}")


def checksum(header: dict[str, Any], arrays: Arrays) -> str:
    """Returns a hash of all that a file holds: JSON with a changed digit is still JSON."""
    hashed = hashlib.sha256(json.dumps(header).encode())
    for name, array in sorted((name, np.asarray(array)) for name, array in arrays.items()):
        hashed.update(json.dumps([name, array.dtype.str, array.shape]).encode() + array.tobytes())
    return hashed.hexdigest()


def write_versioned(path: AnyPath, kind: str, version: int, header: dict[str, Any], arrays: Arrays) -> None:
    """Writes the arrays with a JSON header, which gets the format, its version and a checksum."""
    header = plain({"format": kind, "format_version": version, **header})
    write_arrays(path, {"header": np.array(json.dumps(header | {"checksum": checksum(header, arrays)})), **arrays})


@contextmanager
def reading(path: AnyPath, kind: str, version: int, checked_since: int) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Yields a file's header and arrays. Whatever fails in the block is reported as damage to the file.

    Files have a checksum from version `checked_since` on. An InputError that starts with the file's name stays.
    """
    arrays = read_arrays(path)
    with as_damage(path):
        header = json.loads(str(arrays.pop("header", "{}")))
        check_format(path, header, kind, version)
        has_checksum = "checksum" in header or header["format_version"] >= checked_since
        if has_checksum and header.pop("checksum") != checksum(header, arrays):
            raise ValueError("the content is not what was written")
        yield header, arrays


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def plain(value: Any) -> Any:
    """Returns a value as strict JSON holds it: lists for arrays, and null for a number that is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
