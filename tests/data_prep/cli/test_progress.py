import re
import sys
import time

from data_prep.cli.progress import Progress


def test_neither_start_up_nor_reused_work_counts_in_the_time_left(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with Progress("Training", "steps") as progress:
        progress(0, 100)
        clock[0] = 10.0
        progress(1, 100)
        clock[0] = 20.0
        progress(60, 100, reused=49)
    assert capsys.readouterr().err == "Training: 60/100 steps, 00:40 left\nTraining: done in 00:20\n"


def test_a_terminal_gets_a_bar_that_never_goes_back(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with Progress("Training") as progress:
        for done, total in ((0, 4), (2, 4), (2, 8), (9, 8)):
            time.sleep(0.11)
            progress(done, total)
    assert re.findall(r"Training \|.*?\| (\d+)% done", capsys.readouterr().err) == ["0", "50", "50", "100"]
