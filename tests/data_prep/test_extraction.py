import errno
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock

from data_prep import extraction
from data_prep.extraction import ExtractionSettings, extract_corpus, table_from_audio
from ser_gan.audio import FeatureSettings
from ser_gan.audio.decoding import clips
from ser_gan.audio.extractors.smile import SmileExtractor
from ser_gan.audio.measuring import measure_missing
from ser_gan.audio.spans import Span
from ser_gan.errors import InputError
from ser_gan.table_files import read_table
from tests.data_prep.made_up_audio import save, save_clips, voice


def extract(source, output, corpus="folder", **features):
    return extract_corpus(
        ExtractionSettings(corpus, source, output, FeatureSettings(**features), workers=1, overwrite=True)
    )


def rows_of(spans, extractor, workers=1):
    measure_missing("t", spans, extractor, rows := {}, workers, lambda done, total: None)
    return [rows[at].features for at in range(len(spans))]


@pytest.fixture
def measured(monkeypatch):
    """The clips that openSMILE was given."""
    calls, measure = [], SmileExtractor.measure
    monkeypatch.setattr(SmileExtractor, "measure", lambda self, batch: calls.extend(batch) or measure(self, batch))
    return calls


@pytest.fixture
def journal(tmp_path, monkeypatch):
    """What a full disk leaves after measuring four clips, with an older table still in place."""

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_clips(tmp_path / "in", 4)
    (tmp_path / "t.parquet").write_text("older")
    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"t\.parquet"):
        patch.setattr(extraction, "write_table", full_disk)
        extract(tmp_path / "in", tmp_path / "t.parquet")
    assert (tmp_path / "t.parquet").read_text() == "older"
    return next(tmp_path.glob(".t.parquet.unfinished/rows.sqlite"))


def test_skipped_clips_do_not_shift_rows_against_labels(tmp_path):
    first, _, last = save_clips(tmp_path, 3)
    save(tmp_path / "clip001.wav", voice(0.01))
    files = {"a": first, "b": tmp_path / "clip001.wav", "c": last, "d": first}
    (tmp_path / "m.csv").write_text(
        "id,file,label\n" + "".join(f"{n},{file},{n.upper()}\n" for n, file in files.items())
    )
    _, result = extract(tmp_path / "m.csv", tmp_path / "t.parquet", "manifest")
    table = read_table(tmp_path / "t.parquet")
    assert table.labels.tolist() == table.ids.tolist() == ["a", "c", "d"]
    assert (table.features[1] == table_from_audio([last], "emobase2010", 16_000)[0].features).all()
    assert (table.corpus, table.feature_set, table.sample_rate) == ("manifest", "emobase2010", 16_000)
    assert [str(clip) for clip in result.skipped] == [f"{files['b']}: too short (0.010 s)"]
    assert result.identical == [["a", "d"]]


def changed_by(statement):
    def change(file):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute(statement)

    return change


@pytest.mark.parametrize(
    ("damage", "redone"),
    [
        (lambda file: None, 0),
        (changed_by("DELETE FROM rows WHERE rowid = 4"), 1),
        (changed_by("UPDATE rows SET body = zeroblob(length(body)) WHERE rowid = 1"), 1),
        (lambda file: file.write_bytes(file.read_bytes()[:-3000]), 4),
        (lambda file: file.write_text("no database"), 4),
    ],
)
def test_a_repeat_measures_only_what_is_missing_or_damaged(tmp_path, journal, measured, damage, redone):
    damage(journal)
    extract(tmp_path / "in", tmp_path / "t.parquet")
    assert len(measured) == redone
    unbroken, _ = table_from_audio([tmp_path / "in"], "emobase2010", 16_000)
    assert (read_table(tmp_path / "t.parquet").features == unbroken.features).all()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "t.parquet"]


def test_changed_audio_is_measured_again(tmp_path, journal, measured):
    save(tmp_path / "in/clip002.wav", voice(pitch=300))
    extract(tmp_path / "in", tmp_path / "t.parquet")
    assert len(measured) == 1


def test_other_settings_reuse_nothing(tmp_path, journal, measured):
    extract(tmp_path / "in", tmp_path / "t.parquet", sample_rate=8_000)
    assert len(measured) == 4


def test_a_second_copy_of_the_command_is_refused_and_destroys_nothing(tmp_path, journal):
    with FileLock(journal.with_name("lock")), pytest.raises(InputError, match="another command"):
        extract(tmp_path / "in", tmp_path / "t.parquet")
    assert journal.exists()


def test_too_little_disk_is_refused_before_any_work(tmp_path, monkeypatch, measured):
    save_clips(tmp_path, 2)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10_000))
    with pytest.raises(InputError, match="of disk"):
        extract(tmp_path, tmp_path / "t.parquet")
    assert not measured


def test_no_usable_clip_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"a\.wav: silent"):
        table_from_audio([save(tmp_path / "a.wav", np.zeros(8_000))], "emobase2010", 16_000)


@pytest.mark.parametrize(
    ("seconds", "spans"),
    [(2.4, [(0, 1), (1, 2.4)]), (2.5, [(0, 1), (1, 2), (2, 2.5)]), (0.2, [(None, None)])],
)
def test_segments_cover_the_whole_recording(tmp_path, seconds, spans):
    file = save(tmp_path / "a.wav", voice(seconds))
    segments = Span("a", file).segments(1.0, clips.duration(file))
    assert [(each.start, each.end) for each in segments] == spans
    assert len({each.id for each in segments}) == len(spans)


class Crashing(SmileExtractor):
    def measure(self, batch):
        os._exit(1)


def test_a_dead_worker_is_an_error_that_names_the_clip(tmp_path):
    spans = [Span(file.name, file) for file in save_clips(tmp_path, 8)]
    with pytest.raises(InputError, match=r"clip000\.wav: its worker died"):
        rows_of(spans, Crashing(FeatureSettings()), workers=2)


class Lengths(SmileExtractor):
    """Gives each clip's length, and the size of its batch."""

    batch_size = 3

    def measure(self, batch):
        return [np.array([len(clip), len(batch)]) for clip in batch]


def test_clips_that_are_measured_in_batches_keep_their_rows(tmp_path):
    lengths = [0.5, 0.2, 0.4, 0.3, 0.1]
    spans = [Span(str(seconds), save(tmp_path / f"{seconds}.wav", voice(seconds))) for seconds in lengths]
    assert np.transpose(rows_of(spans, Lengths(FeatureSettings()))).tolist() == [
        [16_000 * n for n in lengths],
        [3, 3, 3, 2, 2],
    ]


def test_workers_give_the_same_rows_even_after_tensorflow_has_run(tmp_path):
    save_clips(tmp_path, 16)
    script = f"""
import sys
from pathlib import Path
from data_prep.extraction import table_from_audio
alone, _ = table_from_audio([Path({str(tmp_path)!r})], "emobase2010", 16_000, workers=1)
assert "tensorflow" not in sys.modules
import tensorflow as tf
tf.function(lambda x: x @ x)(tf.ones((300, 300)))
together, _ = table_from_audio([Path({str(tmp_path)!r})], "emobase2010", 16_000, workers=2)
print((alone.features == together.features).all(), (alone.ids == together.ids).all())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert done.stdout == "True True\n", done.stderr


def test_shuffled_spans_of_several_files_open_each_once_and_keep_their_rows(tmp_path, monkeypatch):
    files = [save(tmp_path / f"{pitch}.flac", voice(1.0, pitch)) for pitch in (120, 240)]
    spans = [Span(f"{file}{at}", file, at, at + 0.3) for at in (0.6, 0, 0.3) for file in files]
    extractor = SmileExtractor(FeatureSettings("gemaps"))
    alone = [rows_of([span], extractor)[0] for span in spans]
    opened, decoder = [], clips.Decoder
    monkeypatch.setattr(clips, "Decoder", lambda file: opened.append(file) or decoder(file))
    np.testing.assert_array_equal(rows_of(spans, extractor), alone)
    assert opened == files


def test_workers_measure_long_clips_too(tmp_path, monkeypatch):
    save_clips(tmp_path, 8)
    monkeypatch.setattr("ser_gan.audio.batches._LONG_CLIP_SECONDS", 0.1)
    table, skipped = table_from_audio([str(tmp_path)], "gemaps", 16_000, workers=2)
    assert (len(table), skipped) == (8, [])
