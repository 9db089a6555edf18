"""Files as recorders, phones and cameras leave them: with wrong headers, damage and several tracks."""

import os
import struct
from contextlib import closing, suppress

import av
import numpy as np
import pytest
from scipy.signal import correlate

from ser_gan.audio.decoding import clips
from ser_gan.audio.decoding.clips import ClipReader, duration
from ser_gan.audio.decoding.decoder import Decoder
from ser_gan.audio.spans import MAX_CLIP_SECONDS, UnusableAudio
from tests.data_prep.made_up_audio import encoded, save, voice

RATE = 16_000
# Noise, unlike a tone, matches itself at one time only.
STEPS = np.convolve(np.random.default_rng(0).normal(0, 500, 8 * RATE), np.hanning(12), "same").astype("<i2")
SOUND = STEPS / 32_768
DATA = STEPS.tobytes()
FORMATS = {
    "flac": ("flac", "flac"),
    "mp3": ("mp3", "libmp3lame"),
    "aac": ("adts", "aac"),
    "m4a": ("ipod", "aac"),
    "webm": ("webm", "libopus"),
    "opus": ("ogg", "libopus"),
    "ts": ("mpegts", "aac"),
}


@pytest.fixture
def write(tmp_path):
    def write(content, name="a"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def read(file, start=None, end=None):
    with closing(ClipReader()) as reader:
        return reader.read(file, start, end, RATE)


def delay(samples, second):
    """How many samples late the sound of that second comes."""
    part = SOUND[second * RATE :][: RATE // 2]
    return int(correlate(samples.astype(float), part, "valid").argmax()) - second * RATE


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content


def wav(declared, data=DATA, width=2, bits=16):
    layout = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, RATE * width, width, bits))
    return (
        struct.pack("<4sI4s", b"RIFF", (36 + declared) % 2**32, b"WAVE")
        + layout
        + struct.pack("<4sI", b"data", declared)
        + data
    )


LIST = chunk(b"LIST", b"INFO" + chunk(b"ICMT", b"comment " * 99))
ID3 = b"ID3\3\0\0\0\0\x20\0" + bytes(4_096)


@pytest.mark.parametrize("declared", [0, 2, 32_000, 32_001, len(DATA), 0x7FFFF000, 0xFFFFFFFF])
@pytest.mark.parametrize("tags", [b"", LIST, chunk(b"id3 ", ID3) + LIST, ID3, b"TAG" + b"x" * 125], ids=len)
def test_a_wav_gives_all_its_samples_and_no_tag_whatever_its_header_says(write, declared, tags):
    file = write(wav(declared) + tags)
    np.testing.assert_array_equal(read(file).samples, STEPS)
    np.testing.assert_array_equal(read(file, 6, 7).samples, STEPS[6 * RATE : 7 * RATE])
    assert duration(file) == 8


@pytest.mark.parametrize("rest", [bytes(99_999), b"litter", chunk(b"iXML", b"<>" * 999) + LIST], ids=len)
def test_padding_and_unknown_chunks_are_no_samples(write, rest):
    np.testing.assert_array_equal(read(write(wav(len(DATA)) + rest)).samples, STEPS)


def test_a_wav_streamed_with_a_header_for_each_piece_is_read_whole(write):
    file = write(b"".join(wav(64_000, DATA[at : at + 64_000]) + LIST for at in range(0, len(DATA), 64_000)))
    np.testing.assert_array_equal(read(file, 3, None).samples, STEPS[3 * RATE :])


def test_24_bits_stored_in_32(write):
    data = (STEPS.astype("<i4") << 16).tobytes()
    np.testing.assert_array_equal(read(write(wav(len(data), data, 4, 24))).samples, STEPS)


def test_a_compressed_wav_is_read_past_its_header(write):
    content = encoded(SOUND, "wav", "adpcm_ima_wav")
    at = content.index(b"data") + 4
    short = write(content[:at] + struct.pack("<I", 4_096) + content[at + 4 :], "short")
    np.testing.assert_array_equal(read(short).samples[: len(STEPS)], read(write(content)).samples[: len(STEPS)])


@pytest.mark.parametrize("kind", ["flac flac", "wav pcm_s16le", "w64 pcm_s24le", "aiff pcm_s16be", "caf pcm_s16be"])
def test_lossless_files_written_to_a_pipe(write, kind):
    file = write(encoded(SOUND, *kind.split(), piped=True))
    assert duration(file) == 8
    np.testing.assert_array_equal(read(file).samples, STEPS)


def test_an_mp3_of_varying_bitrate_without_a_header_is_read_to_its_end(write):
    sound = np.r_[SOUND[:RATE], np.zeros(6 * RATE), SOUND[7 * RATE :]]
    file = write(encoded(sound, "mp3", "libmp3lame", piped=True, flags="+qscale", global_quality="472"))
    assert duration(file) == pytest.approx(8, abs=0.12)
    assert delay(read(file).samples, 7) == delay(read(file).samples, 0)


@pytest.mark.parametrize("ending", FORMATS)
def test_spans_in_any_order_equal_those_parts_of_the_whole(write, ending):
    file = write(encoded(SOUND, *FORMATS[ending], start=500 * (ending == "ts")))
    rate = 48_000 if FORMATS[ending][1] == "libopus" else RATE  # the decoder's own, so that nothing is resampled
    with closing(ClipReader()) as reader:
        whole, flaws = reader.read(str(file), None, None, rate)
        assert not any(flaws)
        assert len(whole) / rate == duration(file) == pytest.approx(8, abs=0.13)
        for start, end in np.sort(np.random.default_rng(1).uniform(0, 8, (12, 2))):
            span, _ = reader.read(file, start, end, rate)
            np.testing.assert_array_equal(span, whole[round(start * rate) : round(end * rate)])
    assert 0 <= delay(read(file).samples, 6) <= 1_024  # the encoder's delay, where the format cannot record it


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize("junk", [bytes(3_000), np.random.default_rng(2).bytes(3_000)], ids=["zeros", "noise"])
def test_damage_is_counted_and_what_follows_keeps_its_time(write, ending, junk):
    content = encoded(SOUND, *FORMATS[ending])
    middle = len(content) // 3
    whole, damaged = write(content, "whole"), write(content[:middle] + junk + content[middle + len(junk) :])
    samples, flaws = read(damaged)
    assert flaws.gaps > 0
    assert abs(delay(samples, 7) - delay(read(whole).samples, 7)) <= 16  # WebM's times are whole milliseconds
    assert read(damaged, 7, 7.5).flaws.gaps == 0


@pytest.mark.parametrize("declared", [RATE, 2**32 - 1])
def test_a_flac_with_a_wrong_length_gives_what_it_holds(write, declared):
    content = encoded(SOUND, "flac", "flac")
    np.testing.assert_array_equal(read(write(content[:22] + declared.to_bytes(4) + content[26:])).samples, STEPS)


def test_a_flac_that_is_cut_off_gives_its_early_spans_only(write):
    content = encoded(SOUND, "flac", "flac")
    file = write(content[: len(content) // 2])
    np.testing.assert_array_equal(read(file, 1, 2).samples, STEPS[RATE : 2 * RATE])
    for span in ((None, None), (3, duration(file))):
        with pytest.raises(UnusableAudio, match="truncated"):
            read(file, *span)


@pytest.mark.parametrize("ending", ["mp3", "aac", "ts"])
def test_the_rate_and_the_channels_may_change_midway(write, ending):
    first = encoded(voice(2, 200, 32_000), *FORMATS[ending], 32_000, piped=True)
    second = encoded(np.outer(voice(2, 300, 48_000), [1, 1]), *FORMATS[ending], 48_000, piped=True)
    file = write(first + second)
    assert duration(file) == pytest.approx(4, abs=0.15)
    for start, pitch in ((0.5, 200), (2.5, 300)):
        spectrum = np.abs(np.fft.rfft(read(file, start, start + 1).samples))
        assert spectrum.argmax() == pytest.approx(pitch, abs=12)
    assert len(read(file).samples) == pytest.approx(duration(file) * RATE, abs=2)


def test_the_default_track_is_read_and_the_others_are_counted(write):
    samples, flaws = read(write(encoded(voice(), "matroska", "flac", tracks=[SOUND])))
    np.testing.assert_array_equal(samples, STEPS)
    assert flaws.other_tracks == 1


def test_a_video_without_sound_says_so(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as output:
        track = output.add_stream("mpeg4", 25, width=16, height=16)
        output.mux([*track.encode(av.VideoFrame(16, 16)), *track.encode()])
    with pytest.raises(UnusableAudio, match="no audio track"):
        read(tmp_path / "a.mp4")


@pytest.mark.parametrize("name", ["é.mka", os.fsdecode(b"\xe9.\xff"), "concat:a|b.mka", "12:30 %d.mka", "-"])
def test_names_and_tags_may_hold_anything(write, monkeypatch, name):
    content = encoded(SOUND, "flac", "flac", title="????").replace(b"????", b"\xe9\xff\xfe\x80")
    monkeypatch.chdir(write(content, name).parent)
    np.testing.assert_array_equal(read(name).samples, STEPS)


@pytest.mark.parametrize("name", ["a.wav", "a.mp4", "a.m3u8"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{folder}/other.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(write, monkeypatch, name, text):
    folder = write(encoded(SOUND, *FORMATS["ts"]), "other.ts").parent
    monkeypatch.chdir(folder)
    with pytest.raises(UnusableAudio, match="unreadable"):
        read(write(text.format(folder=folder).encode(), name))


def test_a_named_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.wav")
    with pytest.raises(UnusableAudio, match="not a plain file"):
        read(tmp_path / "a.wav")


@pytest.fixture
def decoded_seconds(monkeypatch):
    seconds, blocks = [], Decoder.blocks

    def counted(self, start):
        for block in blocks(self, start):
            seconds.append(block.length / block.rate)
            yield block

    monkeypatch.setattr(Decoder, "blocks", counted)
    return seconds


def test_overlapping_spans_in_order_are_decoded_once(write, decoded_seconds):
    file = write(encoded(SOUND, "flac", "flac", piped=True))
    with closing(ClipReader()) as reader:
        for start in np.arange(0, 7, 0.5):
            reader.read(file, start, start + 2, RATE)
    assert sum(decoded_seconds) == pytest.approx(8)


def test_a_late_span_of_pcm_is_reached_without_decoding_the_rest(tmp_path, decoded_seconds):
    read(save(tmp_path / "a.sph", STEPS, format="NIST"), 7, 8)
    assert sum(decoded_seconds) == 1


def test_decoding_stops_at_the_limit(write, monkeypatch, decoded_seconds):
    monkeypatch.setattr(clips, "MAX_CLIP_SAMPLES", RATE)
    with pytest.raises(UnusableAudio, match="too long"):
        read(write(encoded(SOUND, "flac", "flac", piped=True)))
    assert sum(decoded_seconds) < 1.5


@pytest.mark.parametrize("kind", [*map(" ".join, FORMATS.values()), "wav pcm_s16le", "aiff pcm_s16be", "w64 pcm_u8"])
def test_any_damage_gives_samples_or_a_reason(write, kind):
    random, content = np.random.default_rng(3), encoded(SOUND[:RATE], *kind.split())
    for _ in range(40):
        damaged = np.frombuffer(content, np.uint8)[: random.choice([random.integers(1, 200), None, None])].copy()
        damaged[random.integers(0, min(len(damaged), random.choice([80, 10**6])), 3)] = random.integers(0, 256, 3)
        with suppress(UnusableAudio):
            assert len(read(write(damaged.tobytes())).samples) <= MAX_CLIP_SECONDS * RATE
