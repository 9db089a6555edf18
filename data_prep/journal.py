"""Keeps the rows of an unfinished extraction on disk, so that it survives a kill in constant memory."""

import errno
import hashlib
import os
import shutil
import sqlite3
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ser_gan.audio.batches import Row
from ser_gan.audio.extractors import Extractor
from ser_gan.audio.spans import Flaws, Span
from ser_gan.runtime.locks import locked

VERSION = 4  # raise it when a row's layout or any feature value changes
BYTES_BESIDE_FEATURES = 1_024  # the most that a row takes, with its share of a page
_DIGEST_AND_FLAWS = struct.Struct(f"<32s{len(Flaws._fields)}I")
_DISK_ERRORS = {sqlite3.SQLITE_FULL: errno.ENOSPC, sqlite3.SQLITE_IOERR: errno.EIO, sqlite3.SQLITE_CANTOPEN: errno.EIO}
# With the exclusive lock the log needs no shared memory, which network disks lack. SQLite does not check values.
_OPENING = """
    PRAGMA page_size = 1024; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, body BLOB, checksum INTEGER);
    DELETE FROM rows WHERE checksum IS NOT crc32(CAST(body AS BLOB));
"""


class Journal:
    """Maps the positions of spans to their rows, which a database holds under a hash of all that decides them."""

    def __init__(self, database: sqlite3.Connection, spans: Sequence[Span], extractor: Extractor) -> None:
        method = (VERSION, extractor.settings, extractor.facts, version("av"), version("soxr"))
        self._database, self._keys = database, [_key(span, method) for span in spans]

    def __contains__(self, at: int) -> bool:
        return bool(self._database.execute("SELECT 1 FROM rows WHERE key = ?", [self._keys[at]]).fetchall())

    def __getitem__(self, at: int) -> Row:
        [(body,)] = self._database.execute("SELECT body FROM rows WHERE key = ?", [self._keys[at]])
        digest, *flaws = _DIGEST_AND_FLAWS.unpack_from(body)
        return Row(np.frombuffer(body, "<f4", offset=_DIGEST_AND_FLAWS.size), digest, Flaws(*flaws))

    def __setitem__(self, at: int, row: Row) -> None:
        body = _DIGEST_AND_FLAWS.pack(row.audio_digest, *row.flaws) + row.features.astype("<f4").tobytes()
        self._database.execute("REPLACE INTO rows VALUES (?, ?, ?)", (self._keys[at], body, zlib.crc32(body)))


@contextmanager
def open_journal(output: Path, spans: Sequence[Span], extractor: Extractor) -> Iterator[tuple[Journal, Path]]:
    """Yields the journal and its locked folder, beside the output. They stay after a failure, if they hold any row."""
    folder = output.with_name(f".{output.name}.unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "lock", wait=False):
        keep = True
        try:
            with closing(_sound_database(folder / "rows.sqlite")) as database:
                keep = bool(database.execute("SELECT 1 FROM rows LIMIT 1").fetchall())
                try:
                    yield Journal(database, spans, extractor), folder
                finally:
                    keep = keep or database.total_changes > 0
            keep = False
        except sqlite3.Error as error:
            number = _disk_error(error) or errno.EIO
            raise OSError(number, os.strerror(number), str(output)) from error
        except OSError as error:
            if error.errno and (error.filename is None or Path(error.filename).parent == folder):
                error.filename = str(output)
            raise
        finally:
            if not keep:
                shutil.rmtree(folder, ignore_errors=True)


def _sound_database(file: Path) -> sqlite3.Connection:
    """Opens the database without its damaged rows, or an empty one where more than rows are damaged."""
    database = sqlite3.connect(file, isolation_level=None)
    database.create_function("crc32", 1, lambda body: zlib.crc32(body or b""))
    try:
        if database.executescript(_OPENING).execute("PRAGMA integrity_check").fetchall() == [("ok",)]:
            return database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if _disk_error(error):
            database.close()
            raise
    database.close()
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink()
    return _sound_database(file)


def _disk_error(error: Exception) -> int | None:
    return _DISK_ERRORS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def _key(span: Span, method: object) -> bytes:
    """Returns a hash that changes whenever the audio or the way to measure it may have changed."""
    try:
        status = span.file.stat()
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError, UnicodeEncodeError:
        stamp = None  # it will be skipped as unreadable
    place = (str(span.file.absolute()), stamp, span.start, span.end, span.copy)
    return hashlib.sha256(repr((method, place)).encode()).digest()
