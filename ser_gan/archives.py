"""Named arrays in one .npz file, written atomically and read without pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.errors import InputError
from ser_gan.files import atomic_path

Arrays = dict[str, np.ndarray]


def write_arrays(path: Path, arrays: Arrays) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return dict(archive)
    except (zipfile.BadZipFile, ValueError, EOFError) as error:
        raise InputError(f"{path}: the file is damaged, or ser-gan did not write it.") from error


def check_format(path: Path, header: Any, kind: str, version: int) -> None:
    if not isinstance(header, dict) or header.get("format") != kind:
        raise InputError(f"{path}: this is not a {kind} file.")
    if header["format_version"] > version:
        raise InputError(
            f"{path}: format version {header['format_version']} is newer than this release reads "
            f"({version}). Upgrade ser-gan."
        )


def write_versioned(path: Path, kind: str, version: int, header: dict[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"format": kind, "format_version": version, **header})
    write_arrays(path, {"header": np.array(text), **arrays})


def read_versioned(path: Path, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    arrays = read_arrays(path)
    header = json.loads(str(arrays.pop("header", "{}")))
    check_format(path, header, kind, version)
    return header, arrays


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
