"""The command, as a user runs it."""

import os
import signal
import subprocess
import sys
import time

import pytest

from data_prep.extraction import table_from_audio
from ser_gan.table_files import read_table
from tests.data_prep.made_up_audio import save, save_clips, voice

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

    def saved_bytes():
        return sum(file.stat().st_size for file in tmp_path.glob(".*/*.journal"))

    for stop in (lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)):
        before = saved_bytes()
        process = subprocess.Popen([*COMMAND, *flags], stderr=subprocess.PIPE, text=True, start_new_session=True)
        while saved_bytes() == before and process.poll() is None:
            time.sleep(0.002)
        stop(process.pid)
        _, errors = process.communicate(timeout=120)  # the pipe closes only when every worker has gone too
        assert not (tmp_path / "t.parquet").exists()
        if before:
            assert "Traceback" not in errors
        else:
            assert (process.returncode, errors.strip()) == (130, "Stopped. Repeat the command to go on.")

    assert "Going on from an earlier run" in run(*flags).stderr
    unbroken, _ = table_from_audio([tmp_path / "in"], "emobase2010", 16_000, workers=1)
    assert (read_table(tmp_path / "t.parquet").features == unbroken.features).all()
