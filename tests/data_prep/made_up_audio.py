"""Voice-like sounds for tests."""

import io

import av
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


class _Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(samples, container, codec, rate=16_000, *, piped=False, start=0, title="", tracks=(), **settings):
    """The bytes that FFmpeg writes. Into a pipe, it cannot go back to put the length in the header."""
    stream = _Pipe() if piped else io.BytesIO()
    with av.open(stream, "w", format=container) as output:
        output.metadata["title"] = title
        sounds = [np.asarray(each, np.float32).reshape(len(each), -1) for each in (samples, *tracks)]
        streams = [output.add_stream(codec, rate, layout=f"{each.shape[1]}c", options=settings) for each in sounds]
        streams[-1].disposition = av.stream.Disposition.default
        for track, sound in zip(streams, sounds, strict=True):
            frame = av.AudioFrame.from_ndarray(sound.reshape(1, -1), "flt", track.codec_context.layout.name)
            frame.sample_rate, frame.pts = rate, start * rate
            output.mux([*track.encode(frame), *track.encode()])
    return stream.getvalue()


def save_clips(folder, count):
    return [save(folder / f"clip{number:03}.wav", voice(pitch=100 + number)) for number in range(count)]
