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
