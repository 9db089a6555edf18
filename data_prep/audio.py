"""Any audio file, or a span of it, as the mono 16-bit samples that openSMILE takes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

MAX_CLIP_SECONDS = 600
MAX_CLIP_SAMPLES = 250_000_000  # over all channels; 10 minutes of 192 kHz stereo fit

_FULL_SCALE = 32_768
_MAX_FLOAT_PEAK = 16.0  # beyond this a float file holds integer values, and clipping would leave only noise
_DEAD_CHANNEL = 0.01  # of the loudest channel's amplitude: -40 dB
_SILENCE = 2  # steps of 16 bits between the lowest and the highest sample, which allows for dither
_UNKNOWN_SIZE = 0x7FFF0000  # recorders that write to a pipe declare this many bytes or more
_LFS_POINTER = b"version https://"


class UnusableAudio(Exception):
    """A clip gives no features. The message is the reason."""


def duration(file: Path) -> float:
    with _opened(file) as sound:
        return sound.frames / sound.samplerate


def read_clip(file: Path, start: float | None, end: float | None, sample_rate: int) -> np.ndarray:
    """Decodes only the span from `start` to `end`, in seconds. An end past the file's is clamped."""
    with _opened(file) as sound:
        rate = sound.samplerate
        first = round((start or 0) * rate)
        last = sound.frames if end is None else min(round(end * rate), sound.frames)
        if first >= sound.frames > 0:
            raise UnusableAudio(f"starts after the end of the audio ({sound.frames / rate:.2f} s)")
        if last - first > MAX_CLIP_SECONDS * rate or (last - first) * sound.channels > MAX_CLIP_SAMPLES:
            raise UnusableAudio(
                f"too long ({(last - first) / rate:,.0f} s; the limits are {MAX_CLIP_SECONDS} s and "
                f"{MAX_CLIP_SAMPLES:,} samples): cut it with --segment_seconds"
            )
        # An MP3 frame borrows bits from earlier ones, so decoding starts a little early.
        lead = min(first, rate // 2) if sound.format == "MP3" else 0
        if first > lead:
            sound.seek(first - lead)
        channels = sound.read(max(0, last - first) + lead, dtype="float32", always_2d=True)[lead:]
    if not len(channels):
        raise UnusableAudio("empty (no samples)")
    if not max(channels.max(), -channels.min()) <= _MAX_FLOAT_PEAK:
        raise UnusableAudio("has samples that are NaN or far beyond full scale")
    mono = _mix_down(channels)
    if np.ptp(mono) * _FULL_SCALE <= _SILENCE:
        raise UnusableAudio("silent")
    if rate != sample_rate:
        mono = soxr.resample(mono, rate, sample_rate)
    return np.clip(np.round(mono * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)


def _mix_down(channels: np.ndarray) -> np.ndarray:
    """The mean of the channels that carry sound, so that an unused one does not halve the level."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    levels = channels.std(axis=0)
    return channels[:, levels >= _DEAD_CHANNEL * levels.max()].mean(axis=1)


@contextmanager
def _opened(file: Path) -> Iterator[soundfile.SoundFile]:
    try:
        with file.open("rb") as stream:
            head = stream.read(len(_LFS_POINTER))
        if not head:
            raise UnusableAudio("empty (0 bytes)")
        if head == _LFS_POINTER:
            raise UnusableAudio("a Git LFS stub, not audio: run `git lfs pull`")
        with soundfile.SoundFile(os.fsencode(file) if os.name == "posix" else file) as sound:
            _check_whole(sound)
            yield sound
    except OSError as error:
        raise UnusableAudio(f"unreadable ({error.strerror})") from error
    except UnicodeEncodeError as error:
        raise UnusableAudio("its name does not fit this system's locale: set PYTHONUTF8=1") from error
    except soundfile.LibsndfileError as error:
        raise UnusableAudio(f"unreadable ({error.error_string.rstrip('.')})") from error


def _check_whole(sound: soundfile.SoundFile) -> None:
    """libsndfile reads a cut-off WAV file without complaint, and says so only in its log."""
    if sizes := re.search(r"^data : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE):
        declared, present = map(int, sizes.groups())
        if declared < _UNKNOWN_SIZE and present < 0.99 * declared:
            raise UnusableAudio(f"truncated ({present:,} of {declared:,} bytes)")
