"""Voice-like sounds for tests."""

import numpy as np
import soundfile


def voice(seconds=0.3, pitch=150.0, rate=16_000):
    """Harmonics with vibrato and a swell, on exact 16-bit steps, peaking below 0.5."""
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * pitch * time + 3 * np.sin(2 * np.pi * 4 * time)
    wave = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9)) * (0.2 + 0.05 * np.sin(7 * time))
    return np.round(wave * 32_768) / 32_768


def save(path, samples=None, rate=16_000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        options.setdefault("format", path.suffix[1:])
        soundfile.write(stream, voice(rate=rate) if samples is None else samples, rate, **options)
    return path


def save_clips(folder, count):
    return [save(folder / f"clip{number:03}.wav", voice(pitch=100 + number)) for number in range(count)]
