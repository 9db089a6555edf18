"""The measurements of an unfinished extraction, on disk, so that it survives a kill in constant memory."""

import hashlib
import struct
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np

from data_prep.measurement import DIGEST_BYTES, Measurement
from data_prep.recipe import Recipe
from data_prep.utterances import Flaws, Utterance

VERSION = 2  # raise it when the record's layout or any feature value changes
_KEY_BYTES, _CHECKSUM_BYTES = 16, 4
_DIGEST_AND_FLAWS = struct.Struct(f"<{DIGEST_BYTES}s{len(Flaws._fields)}I")


class Journal:
    """Records of one size: a key, the audio's digest and flaws, the features and a checksum."""

    def __init__(self, folder: str | Path, recipe: Recipe, width: int) -> None:
        method = (VERSION, recipe, *map(version, ("opensmile", "av", "soxr")))
        self._path = Path(folder, f"{_hash(method).hex()}.journal")
        self.record_bytes = _KEY_BYTES + _DIGEST_AND_FLAWS.size + 4 * width + _CHECKSUM_BYTES
        self._offsets: dict[bytes, int] = {}

    def __enter__(self) -> Self:
        self._stream = self._path.open("a+b")
        self._stream.seek(0)
        offset = 0
        while len(record := self._stream.read(self.record_bytes)) == self.record_bytes:
            if record[-_CHECKSUM_BYTES:] == _checksum(record[:-_CHECKSUM_BYTES]):
                self._offsets[record[:_KEY_BYTES]] = offset
            offset += self.record_bytes
        self._stream.truncate(offset)  # a record that the kill cut short
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def __contains__(self, key: bytes) -> bool:
        return key in self._offsets

    def __setitem__(self, key: bytes, measurement: Measurement) -> None:
        facts = _DIGEST_AND_FLAWS.pack(measurement.audio_digest, *measurement.flaws)
        body = key + facts + measurement.features.astype("<f4").tobytes()
        self._offsets[key] = self._stream.seek(0, 2)
        self._stream.write(body + _checksum(body))
        self._stream.flush()

    def __getitem__(self, key: bytes) -> Measurement:
        self._stream.seek(self._offsets[key])
        body = self._stream.read(self.record_bytes)[_KEY_BYTES:-_CHECKSUM_BYTES]
        digest, *flaws = _DIGEST_AND_FLAWS.unpack_from(body)
        return Measurement(np.frombuffer(body[_DIGEST_AND_FLAWS.size :], "<f4"), digest, Flaws(*flaws))


def key_of(utterance: Utterance) -> bytes:
    """Changes whenever the audio may have changed."""
    try:
        status = utterance.file.stat()
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, UnicodeEncodeError):
        stamp = None  # it will be skipped as unreadable
    return _hash((str(utterance.file.absolute()), stamp, utterance.start, utterance.end))


def _hash(facts: object) -> bytes:
    return hashlib.sha256(repr(facts).encode()).digest()[:_KEY_BYTES]


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)
