"""Locks between processes. The system frees a lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import ENOLCK, ENOSYS, EOPNOTSUPP
from pathlib import Path

from filelock import FileLock, Timeout

from ser_gan.errors import InputError


class Busy(InputError):
    """Another process holds the lock."""


@contextmanager
def locked(path: str | Path, wait: bool) -> Iterator[None]:
    """Holds the lock file `path` during the block, and then removes it. Without `wait`, a held lock raises `Busy`."""
    path = Path(path)
    lock = FileLock(path, fallback_to_soft=False)  # a soft lock would outlast a killed holder
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise Busy(f"{path}: another command holds this lock.") from None
    except OSError as error:
        if error.errno not in (ENOLCK, ENOSYS, EOPNOTSUPP):
            raise
        _remove(path)
        raise InputError(f"{path.parent}: files cannot be locked there ({error.strerror}). Use another disk.") from None
    try:
        yield
    finally:
        _remove(path)  # while it is held: a waiter that then wins the removed file sees that, and starts again
        lock.release()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
