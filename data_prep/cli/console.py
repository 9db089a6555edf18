"""What all commands share on the terminal: flag parsing and short errors."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

from absl import app, flags, logging

from data_prep.cli import usage
from ser_gan.errors import DivergedError, InputError


def set_environment() -> None:
    """Sets what TensorFlow reads as it starts. Worker processes inherit it."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # or the first worker takes all of a card's memory
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")  # or a card rounds float32 products to 10 bits


def run_command(main: Callable[[], None], usual: Sequence[str] | None = None) -> None:
    """Parses the flags and runs `main`. A failure that the user can act on is one line, not a traceback.

    `usual` names the flags that --help shows, if not all.
    """
    gc.set_threshold(20_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # or Python spends a second on TensorFlow's objects as it ends
    set_environment()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label or a path may not fit the locale

    def quietly(_: list[str]) -> None:
        logging.set_verbosity(logging.WARNING)  # absl would print every library's chatter
        main()

    try:
        app.run(quietly, flags_parser=partial(_parse_flags, usual))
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


def _parse_flags(usual: Sequence[str] | None, argv: list[str]) -> list[str]:
    asked = {word.lstrip("-") for word in argv[1:] if word.startswith("-")}
    if asked & {"help", "h", "helpfull", "version"}:
        print(usage.VERSION if "version" in asked else usage.of_command(None if "helpfull" in asked else usual))
        sys.exit(0)
    try:
        remaining = flags.FLAGS(argv)
    except flags.Error as error:
        _fail(f"{str(error).rstrip('.')}. --helpfull lists the flags.", status=2)
    if stray := remaining[1:]:
        _fail(f"Unexpected argument {stray[0]!r}. Write --name=value, and quote a value with spaces.", status=2)
    return remaining
