"""What protects the files that commands write."""

import os
import subprocess
import sys

import pytest

from ser_gan.errors import InputError
from ser_gan.runtime.files import atomic_path, write_text
from ser_gan.runtime.outputs import claimed_output


def test_an_output_that_would_destroy_something_or_cannot_be_written_is_refused(tmp_path):
    source, link = tmp_path / "in.csv", tmp_path / "link.csv"
    source.touch()
    link.symlink_to(source)
    for path, inputs, overwrite, cause in [
        (source, [], False, "--overwrite"),
        (link, [source], True, "also an input"),
        (tmp_path, [], True, "is a folder"),
        (os.devnull, [], True, "is a device"),
        (tmp_path / "a.WAV", [tmp_path], True, "name of a recording"),
        (source / "t.csv", [], True, "cannot write"),
    ]:
        with pytest.raises(InputError, match=cause), claimed_output(path, inputs, overwrite):
            pass
    with claimed_output(str(source), [], True), claimed_output(tmp_path / "model.npz", [source], False):
        pass
    assert sorted(tmp_path.iterdir()) == [source, link]


@pytest.mark.parametrize("overwrite", [False, True])
def test_only_one_command_at_a_time_gets_an_output(tmp_path, overwrite):
    path = tmp_path / "new/model.npz"
    with claimed_output(path, [], overwrite):  # noqa: SIM117
        with pytest.raises(InputError, match="another command is writing it"), claimed_output(path, [], overwrite):
            pass


def test_the_next_write_removes_what_a_kill_left_and_nothing_that_is_still_written(tmp_path):
    program = "import os, sys; from ser_gan.runtime.files import atomic_path\n"
    program += "with atomic_path(sys.argv[1]) as path: path.touch(); os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", program, tmp_path / "killed.csv"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    for name, age in ((".partial-elsewhere.csv", 60), (".partial-1a2b3c4d.csv", 90_000)):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, (tmp_path / name).stat().st_mtime - age))
    with atomic_path(tmp_path / "slow.csv") as unfinished:
        unfinished.touch()
        write_text(tmp_path / "quick.csv", "")
    assert {path.name for path in tmp_path.iterdir()} == {".partial-elsewhere.csv", "slow.csv", "quick.csv"}
