"""The command, as a user runs it."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from data_prep.extraction import table_from_audio
from ser_gan.table_files import read_table
from tests.data_prep.made_up_audio import encoded, save, save_clips, voice

COMMAND = [sys.executable, "-m", "data_prep.extract"]


def run(*flags):
    return subprocess.run([*COMMAND, *flags], capture_output=True, text=True, timeout=300)


def test_a_labelled_folder_with_many_failures_gives_a_table_and_a_failing_status(tmp_path):
    save(tmp_path / "in/Sad/a.wav", voice(2.0))
    save(tmp_path / "in/=joy/b.flac")
    (tmp_path / "in/Sad/c.wav").touch()
    done = run(
        *("--corpus=folder", f"--input={tmp_path}/in", f"--output={tmp_path}/out/t.arff"),
        *("--label_by_subfolder", "--segment_seconds=1", "--feature_set=egemaps"),
    )
    assert done.returncode == 1
    assert "c.wav: empty" in done.stdout
    assert "1 of 4 clips were skipped" in done.stderr
    table = read_table(tmp_path / "out/t.arff")
    assert table.ids.tolist() == ["=joy/b.flac", "Sad/a.wav@0.000", "Sad/a.wav@1.000"]
    assert table.labels.tolist() == ["=joy", "sad", "sad"]
    assert (table.feature_set, table.features.shape) == ("eGeMAPSv02", (3, 88))


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--corpsu=emodb", "Did you mean: corpus"),
        ("stray", "Unexpected argument 'stray'"),
        ("--feature_set=IS99", "Unknown feature set"),
        ("--label_by_subfolder", "only with --corpus=folder"),
        ("--segment_seconds=nan", "from 0.5 to 400"),
        ("--input=missing", "missing: No such file"),
    ],
)
def test_bad_flags_give_one_line(tmp_path, flag, cause):
    done = run("--corpus=emodb", f"--input={tmp_path}", f"--output={tmp_path}/t.parquet", flag)
    assert done.returncode
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_help_lists_the_flags_without_loading_heavy_libraries():
    done = subprocess.run([sys.executable, "-Ximporttime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "--segment_seconds" in done.stdout
    assert "numpy" not in done.stderr


def test_ctrl_c_and_a_kill_lose_nothing(tmp_path):
    save_clips(tmp_path / "in", 80)
    flags = ["--corpus=folder", f"--input={tmp_path}/in", f"--output={tmp_path}/t.parquet", "--workers=2"]

    def is_saving_rows():
        """The database's log holds more than five rows. It is removed when a command stops in good order."""
        return any(file.stat().st_size > 60_000 for file in tmp_path.glob(".*/rows.sqlite-wal"))

    for send, stop in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)):
        process = subprocess.Popen([*COMMAND, *flags], stderr=subprocess.PIPE, text=True, start_new_session=True)
        while not is_saving_rows() and process.poll() is None:
            time.sleep(0.002)
        send(process.pid, stop)
        _, errors = process.communicate(timeout=120)  # the pipe closes only when every worker has gone too
        assert not (tmp_path / "t.parquet").exists()
        if stop == signal.SIGKILL:
            assert "Traceback" not in errors
        else:
            assert (process.returncode, errors.strip()) == (130, "Stopped. Repeat the command to go on.")

    assert "Going on from an earlier run" in run(*flags).stderr
    unbroken, _ = table_from_audio([tmp_path / "in"], "emobase2010", 16_000, workers=1)
    assert (read_table(tmp_path / "t.parquet").features == unbroken.features).all()


def test_phone_and_video_files_give_rows_and_whatever_is_lost_is_counted(tmp_path):
    loud = np.r_[voice(), np.full(7, 1.5), np.full(5, -1.25)]
    save(tmp_path / "in/loud.wav", loud, subtype="FLOAT")
    kinds = {"m4a": "ipod aac", "webm": "webm libopus", "mp4": "mp4 aac", "3gp": "3gp aac", "caf": "caf alac"}
    for ending, kind in kinds.items():
        (tmp_path / f"in/a.{ending}").write_bytes(encoded(voice(), *kind.split()))
    for name in ("notes.txt", "cover.jpg", ".a.wav"):
        (tmp_path / "in" / name).touch()
    done = run("--corpus=folder", f"--input={tmp_path}/in", f"--output={tmp_path}/t.csv", "--feature_set=gemaps")
    assert set(read_table(tmp_path / "t.csv").ids) == {"loud.wav", *(f"a.{ending}" for ending in kinds)}
    assert "Clipped 12 samples beyond full scale, in 1 of the clips: loud.wav\n" in done.stdout
    assert "Left out 2 (files of other endings)" in done.stdout
    assert "Left out 1 (hidden)" in done.stdout


def test_the_output_cannot_replace_a_recording(tmp_path):
    content = save(tmp_path / "t.csv", format="WAV").read_bytes()
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.wav").symlink_to(tmp_path / "t.csv")
    done = run("--corpus=folder", f"--input={tmp_path}/in", f"--output={tmp_path}/t.csv", "--overwrite")
    assert "t.csv: is also an input" in done.stderr
    assert (tmp_path / "t.csv").read_bytes() == content


def test_copies_follow_their_clips_and_depend_on_the_seed_but_not_on_the_workers(tmp_path):
    save(tmp_path / "in/anna/sad-1.wav"), save(tmp_path / "in/ben/joy-1.wav", voice(pitch=220))
    flags = ("--corpus=folder", f"--input={tmp_path}/in", "--pattern={speaker}/{label}-*", "--feature_set=gemaps")
    tables = []
    for number, more in enumerate(([], ["--copies=2"], ["--copies=2", "--workers=1"], ["--copies=2", "--seed=1"])):
        assert not run(*flags, *more, f"--output={tmp_path}/{number}.csv").returncode
        tables.append(read_table(tmp_path / f"{number}.csv"))
    plain, copied, again, reseeded = tables
    assert copied.copy_of.tolist() == ["", *["anna/sad-1.wav"] * 2, "", *["ben/joy-1.wav"] * 2]
    assert (copied.labels.tolist(), copied.speakers.tolist()) == (["sad"] * 3 + ["joy"] * 3, ["anna"] * 3 + ["ben"] * 3)
    np.testing.assert_array_equal(copied.features[::3], plain.features)
    np.testing.assert_array_equal(copied.features, again.features)
    assert (copied.features != reseeded.features).any(axis=1).tolist() == copied.is_made.tolist()
