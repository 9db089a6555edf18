"""What all commands share on the terminal: flag parsing, short errors and progress."""

import io
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn, Self

from absl import app, flags, logging
from tqdm import tqdm

from ser_gan.errors import DivergedError, InputError

_OUR_PACKAGES = ("data_prep", "experiments")
_SECONDS_BETWEEN_LINES = 15.0


def run_command(main: Callable[[], None]) -> None:
    """Parses the flags and runs `main`. A failure that the user can act on is one line, not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label or a path may not fit the locale

    def quietly(_: list[str]) -> None:
        logging.set_verbosity(logging.WARNING)  # absl would print every library's chatter
        main()

    try:
        app.run(quietly, flags_parser=_parse_flags)
    except (InputError, DivergedError) as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError as error:
        _fail(f"Out of memory. {error}")
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print("\nStopped. Repeat the command to go on.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)


def _fail(message: str, status: int = 1) -> NoReturn:
    print("error:", " ".join(message.splitlines()).strip(), file=sys.stderr)
    sys.exit(status)


def _parse_flags(argv: list[str]) -> list[str]:
    if {"--help", "-help", "-h"} & set(argv):
        print(_help())
        sys.exit(0)
    try:
        remaining = flags.FLAGS(argv)
    except flags.Error as error:
        _fail(f"{str(error).rstrip('.')}. --help lists the flags.", status=2)
    if stray := remaining[1:]:
        _fail(f"Unexpected argument {stray[0]!r}. Write --name=value, and quote a value with spaces.", status=2)
    return remaining


def _help() -> str:
    """The command's docstring, its own flags, then those that it shares with other commands."""
    shared = [name for name in flags.FLAGS.flags_by_module_dict() if name.split(".")[0] in _OUR_PACKAGES]
    # Each module's help starts with a blank line and the module's name.
    sections = [flags.FLAGS.module_help(name).split("\n", 2)[-1] for name in (sys.argv[0], *shared)]
    return "\n".join([(sys.modules["__main__"].__doc__ or "").strip(), "", "flags:", *filter(None, sections)])


class Progress:
    """A bar on a terminal, otherwise an occasional plain line. Both go to stderr and give the time left.

    With no unit, the total means nothing to a reader, and only the share that is done is shown.
    """

    def __init__(self, description: str, total: float, unit: str = "") -> None:
        self._description, self._total, self._unit = description, total, unit
        self._worked = self._skipped = 0.0
        self._started = self._shown = time.monotonic()
        self._printed_a_line = False
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            share = "{percentage:3.0f}%" if self._unit else ""
            layout = "{desc}: " + share + "|{bar}| {unit}"  # `unit` carries our own status text
            self._bar = tqdm(
                desc=self._description,
                total=self._total,
                unit=self._status(),
                bar_format=layout,
                dynamic_ncols=True,
                miniters=0,
            )
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        elif self._printed_a_line and error_type is None:
            elapsed = tqdm.format_interval(time.monotonic() - self._started)
            print(f"{self._description}: done in {elapsed}", file=sys.stderr, flush=True)

    def advance(self, n: float = 1) -> None:
        self._worked += n
        self._show()

    def skip(self, n: float = 1) -> None:
        """Counts reused work as done, without letting it raise the rate."""
        self._skipped += n
        self._show()

    def say(self, line: str) -> None:
        """Prints a line without breaking the bar."""
        tqdm.write(line, file=sys.stderr)

    @property
    def _done(self) -> float:
        return min(self._worked + self._skipped, self._total)

    def _status(self) -> str:
        status = f"{self._done:,.0f}/{self._total:,.0f} {self._unit}"
        if not self._unit:
            status = f"{self._done / self._total:.0%} done"
        if not self._worked:
            return status
        seconds_left = (self._total - self._done) * (time.monotonic() - self._started) / self._worked
        return f"{status}, {tqdm.format_interval(seconds_left)} left"

    def _show(self) -> None:
        if self._bar is not None:
            self._bar.unit = self._status()
            self._bar.update(self._done - self._bar.n)
            return
        now = time.monotonic()
        # Lines thin out as a job goes on, so that a day's log stays short.
        if now - self._shown >= max(_SECONDS_BETWEEN_LINES, (now - self._started) / 20):
            self._shown, self._printed_a_line = now, True
            print(f"{self._description}: {self._status()}", file=sys.stderr, flush=True)
