import sys
import time

import pytest

from data_prep.cli import console
from ser_gan.errors import DivergedError, InputError


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (InputError("t.csv: has no rows."), "error: t.csv: has no rows."),
        (DivergedError("The GAN\ndiverged."), "error: The GAN diverged."),
        (OSError(28, "No space left on device", "t.csv"), "error: t.csv: No space left on device."),
        (MemoryError(), "error: Out of memory."),
    ],
)
def test_failures_become_one_line(monkeypatch, capsys, error, line):
    def main():
        raise error

    monkeypatch.setattr(console.app, "run", lambda run, flags_parser: run([]))
    with pytest.raises(SystemExit, match="1"):
        console.run_command(main)
    assert capsys.readouterr().err == line + "\n"


def test_reused_work_does_not_count_in_the_time_left(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(console.time, "monotonic", lambda: clock[0])
    with console.Progress("Training", "steps") as progress:
        progress(0, 100)
        progress(54.5, 100, reused=50)
        clock[0] = 20.0
        progress(60, 100, reused=50)
    assert capsys.readouterr().err == "Training: 60/100 steps, 01:20 left\nTraining: done in 00:20\n"


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with console.Progress("Training", "steps") as progress:
        progress(0, 4)
        time.sleep(0.11)
        progress(9, 4)
    assert "Training: 100%|" in capsys.readouterr().err
