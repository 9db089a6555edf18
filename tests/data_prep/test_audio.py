import numpy as np
import pytest
import soundfile

from data_prep.audio import UnusableAudio, read_clip
from tests.data_prep.made_up_audio import save, voice

VOICE = voice(1.0)
STEPS = (VOICE * 32_768).astype(np.int16)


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


def test_a_span_of_an_mp3_equals_that_part_of_the_whole(tmp_path):
    file = save(tmp_path / "a.mp3", voice(4.0))
    whole = read_clip(file, None, None, 16_000).astype(int)
    assert np.abs(read_clip(file, 2.5, 3.0, 16_000) - whole[40_000:48_000]).max() <= 1


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda file: None, "No such file"),
        (lambda file: file.write_bytes(b""), "empty"),
        (lambda file: file.write_bytes(b"not audio at all" * 9), "unreadable"),
        (lambda file: file.write_text("version https://git-lfs.github.com/spec/v1\n"), "Git LFS"),
        (lambda file: file.write_bytes(save(file).read_bytes()[:3_000]), "truncated"),
        (lambda file: save(file, np.zeros(0)), "empty"),
        (lambda file: save(file, np.full(8_000, 0.1)), "silent"),
        (lambda file: save(file, np.r_[VOICE, np.nan], subtype="FLOAT"), "NaN"),
        (lambda file: save(file, VOICE * 32_768, subtype="FLOAT"), "beyond full scale"),
        (lambda file: soundfile.write(file, VOICE[:6_010], 10), "too long .601 s"),
    ],
)
def test_unusable_audio_gives_its_reason(tmp_path, make, reason):
    make(tmp_path / "a.wav")
    with pytest.raises(UnusableAudio, match=reason):
        read_clip(tmp_path / "a.wav", None, None, 16_000)
