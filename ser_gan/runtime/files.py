"""Atomic writes: a file is either whole or absent."""

import os
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from ser_gan.errors import InputError

_THIS_MACHINE = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_ABANDONED_SECONDS = 86_400  # for a partial file from another machine, whose process cannot be asked


def _remove_abandoned(folder: Path) -> None:
    """Removes the partial files that killed processes left."""
    for partial in folder.glob(".partial-*"):
        machine, _, process = partial.stem.removeprefix(".partial-").rpartition("-")[0].partition("-")
        with suppress(OSError):
            if machine == _THIS_MACHINE and process.isdecimal():
                abandoned = not psutil.pid_exists(int(process))
            else:
                abandoned = time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS
            if abandoned:
                partial.unlink()


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yields a temporary path beside `path`, which takes its place if the block ends without an error."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    temporary = path.with_name(f".partial-{_THIS_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def check_room(path: Path, needed: float) -> None:
    if needed > (free := shutil.disk_usage(_nearest_existing(path)).free):
        raise InputError(f"{path}: needs {needed / 1e6:,.0f} MB of disk, and {free / 1e6:,.0f} MB are free.")


def check_writable(folder: Path) -> None:
    """Fails now, and not after hours of work, where `folder` cannot be made or written to."""
    nearest = _nearest_existing(folder)
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{nearest}: cannot write there ({error.strerror}).") from error
