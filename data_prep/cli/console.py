"""What all commands share on the terminal: flag parsing, short errors and progress."""

import atexit
import gc
import io
import os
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


def set_environment() -> None:
    """Sets what TensorFlow reads as it starts. Worker processes inherit it."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # or the first worker takes all of a card's memory
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")  # or a card rounds float32 products to 10 bits


def run_command(main: Callable[[], None]) -> None:
    """Parses the flags and runs `main`. A failure that the user can act on is one line, not a traceback."""
    gc.set_threshold(20_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # or Python spends a second on TensorFlow's objects as it ends
    set_environment()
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
    """Shows a bar on a terminal, otherwise an occasional plain line. Both go to stderr and give the time left.

    With no unit, the total means nothing to a reader, and only the share that is done is shown.
    """

    def __init__(self, description: str, unit: str = "") -> None:
        self._description, self._unit = description, unit
        self._started = self._shown = time.monotonic()
        self._at_first: float | None = None
        self._bar: tqdm | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        elif self._shown > self._started and error_type is None:
            self._say(f"done in {tqdm.format_interval(time.monotonic() - self._started)}")

    def __call__(self, done: float, total: float, reused: float = 0) -> None:
        """Shows how much is done. What is `reused`, or done at the first call, does not raise the rate."""
        if self._at_first is None:
            self._at_first = done
            if done:
                print(f"Going on from an earlier run: {done:,} of {total:,} {self._unit} are done.", file=sys.stderr)
            if sys.stderr.isatty():
                layout = "{desc}: " + "{percentage:3.0f}%" * bool(self._unit) + "|{bar}| {unit}"  # `unit` is the status
                self._bar = tqdm(
                    None, self._description, total, unit="", bar_format=layout, dynamic_ncols=True, miniters=0
                )
        now, done = time.monotonic(), min(done, total)
        status = f"{done:,.0f}/{total:,.0f} {self._unit}" if self._unit else f"{done / total:.0%} done"
        if (worked := done - reused - self._at_first) > 0:
            status += f", {tqdm.format_interval((total - done) * (now - self._started) / worked)} left"
        if self._bar is not None:
            self._bar.unit = status
            self._bar.update(done - self._bar.n)
        elif now - self._shown >= max(_SECONDS_BETWEEN_LINES, (now - self._started) / 20):  # a day's log stays short
            self._shown = now
            self._say(status)

    def _say(self, status: str) -> None:
        print(f"{self._description}: {status}", file=sys.stderr, flush=True)
