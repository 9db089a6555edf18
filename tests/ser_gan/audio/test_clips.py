from contextlib import closing

import numpy as np
import pytest
import soundfile
import soxr

from ser_gan.audio.decoding.clips import ClipReader
from ser_gan.audio.spans import UnusableAudio
from tests.data_prep.made_up_audio import save, voice

VOICE = voice(1.0)
STEPS = (VOICE * 32_768).astype(np.int16)


def read_clip(*span):
    with closing(ClipReader()) as reader:
        return reader.read(*span).samples


@pytest.mark.parametrize(
    ("name", "samples", "options"),
    [
        ("é 100%/A.WAV", STEPS, {}),
        ("a.wav", VOICE, {"subtype": "PCM_24"}),
        ("a.wav", VOICE, {"subtype": "FLOAT"}),
        ("a.flac", STEPS, {}),
        ("a.sph", STEPS, {"format": "NIST", "endian": "BIG"}),
        ("a.wav", np.c_[0 * STEPS, STEPS], {}),
        ("a.wav", np.c_[STEPS, STEPS], {}),
        ("a.wav", np.c_[1.5 * VOICE, 0.5 * VOICE, 0 * VOICE], {"subtype": "FLOAT"}),
    ],
)
def test_lossless_copies_give_the_same_samples(tmp_path, name, samples, options):
    assert (read_clip(save(tmp_path / name, samples, **options), None, None, 16_000) == STEPS).all()


@pytest.mark.parametrize(("name", "rate"), [("a.wav", 44_100), ("a.wav", 8_000), ("a.ogg", 48_000), ("a.mp3", 44_100)])
def test_other_rates_and_lossy_formats_give_nearly_the_same_samples(tmp_path, name, rate):
    samples = read_clip(save(tmp_path / name, voice(1.0, rate=rate), rate), None, None, 16_000)
    assert len(samples) == 16_000
    assert np.std(samples / 32_768 - VOICE) < 0.05 * VOICE.std()


def test_float_peaks_are_clipped_and_do_not_wrap_around(tmp_path):
    file = save(tmp_path / "a.wav", np.array([1.0, 1.5, -1.0, -1.5, 0.5]), subtype="FLOAT")
    assert read_clip(file, None, None, 16_000).tolist() == [32_767, 32_767, -32_768, -32_768, 16_384]


def test_a_span_is_cut_exactly_and_its_end_is_clamped(tmp_path):
    file = save(tmp_path / "a.sph", STEPS, format="NIST", endian="BIG")
    assert (read_clip(file, 0.25, 0.5, 16_000) == STEPS[4_000:8_000]).all()
    assert (read_clip(file, 0.75, 9, 16_000) == STEPS[12_000:]).all()
    with pytest.raises(UnusableAudio, match="starts after the end"):
        read_clip(file, 2, 3, 16_000)


@pytest.mark.parametrize("gains", [(1, -1), (1, -0.95), (0, 1, -1), (1, -1, 1, -1), (1, 1, -0.5)])
def test_inverted_channels_keep_the_level(tmp_path, gains):
    file = save(tmp_path / "a.wav", np.outer(VOICE, gains), subtype="FLOAT")
    level = np.mean([abs(gain) for gain in gains if gain])
    assert np.abs(read_clip(file, None, None, 16_000) - level * STEPS).max() < 0.51


@pytest.mark.parametrize(
    ("kind", "subtype", "endian"),
    [
        *(("WAV", subtype, "FILE") for subtype in ("PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")),
        *(("WAV", subtype, "BIG") for subtype in ("PCM_16", "FLOAT", "ULAW")),
        *((kind, "PCM_24", "FILE") for kind in ("WAVEX", "RF64", "W64", "AIFF", "CAF", "AU", "NIST", "FLAC")),
        *(("AIFF", subtype, "FILE") for subtype in ("PCM_S8", "PCM_U8", "DOUBLE", "ALAW")),
        *(("AIFF", "PCM_32", "LITTLE"), ("NIST", "ULAW", "FILE"), ("FLAC", "PCM_S8", "FILE")),
        ("CAF", "ALAC_16", "FILE"),
    ],
)
def test_lossless_files_give_exactly_the_mean_of_what_libsndfile_reads(tmp_path, kind, subtype, endian):
    random = np.random.default_rng(0)
    for channels, rate in ((1, 16_000), (2, 44_100), (8, 11_025)):
        noise = random.uniform(-0.5, 0.5, (rate // 2 + 1, channels))
        file = save(tmp_path / "a", noise, rate, format=kind, subtype=subtype, endian=endian)
        stored, _ = soundfile.read(file, dtype="float32", always_2d=True)
        for start, end in ((0, 9), sorted(random.uniform(0, 0.5, 2))):
            mono = np.asfortranarray(stored[round(start * rate) : round(end * rate)]).mean(axis=1)
            expected = mono if rate == 16_000 else soxr.resample(mono, rate, 16_000)
            np.testing.assert_array_equal(read_clip(file, start, end, 16_000), np.round(expected * 32_768))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda file: None, "No such file"),
        (lambda file: file.write_bytes(b""), "empty"),
        (lambda file: file.write_bytes(b"not audio at all" * 9), "unreadable"),
        (lambda file: file.write_text("version https://git-lfs.github.com/spec/v1\n"), "Git LFS"),
        (lambda file: file.write_bytes(save(file).read_bytes()[:3_000]), "truncated"),
        (lambda file: save(file, np.zeros(0)), "empty"),
        (lambda file: save(file, subtype="G721_32"), "G.721"),
        (lambda file: save(file, subtype="NMS_ADPCM_16"), "NMS"),
        (lambda file: save(file, np.full(8_000, 0.1)), "silent"),
        (lambda file: save(file, np.r_[VOICE, np.nan], subtype="FLOAT"), "NaN"),
        (lambda file: save(file, VOICE * 32_768, subtype="FLOAT"), "beyond full scale"),
        (lambda file: soundfile.write(file, VOICE[:6_010], 10), "too long .over 600 s"),
    ],
)
def test_unusable_audio_gives_its_reason(tmp_path, make, reason):
    make(tmp_path / "a.wav")
    with pytest.raises(UnusableAudio, match=reason):
        read_clip(tmp_path / "a.wav", None, None, 16_000)
