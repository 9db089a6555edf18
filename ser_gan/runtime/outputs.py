"""Guards a command's output from before the long work until it is written."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.names import AUDIO_ENDINGS
from ser_gan.runtime.files import check_writable
from ser_gan.runtime.locks import Busy, locked


def check_not_an_input(output: Path, inputs: Iterable[str | Path]) -> None:
    """Refuses an output that is one of the inputs, under any name."""
    for given in inputs if output.exists() else ():
        with suppress(OSError, UnicodeEncodeError):  # reading it will tell what is wrong
            if output.samefile(given):
                raise InputError(f"{output}: is also an input ({given}). Choose another output.")


@contextmanager
def claimed_output(path: str | Path, inputs: Iterable[str | Path], overwrite: bool) -> Iterator[None]:
    """Refuses an output that cannot be written or would destroy something, and keeps other commands off it."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a {'folder' if path.is_dir() else 'device'}. The output must name a file.")
    check_not_an_input(path, inputs)
    if path.suffix.lower() in AUDIO_ENDINGS:
        raise InputError(f"{path}: is the name of a recording. Choose another output.")
    check_writable(path.parent)
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as claim:
        try:
            claim.enter_context(locked(path.with_name(f".{path.name}.lock"), wait=False))
        except Busy:
            raise InputError(f"{path}: another command is writing it.") from None
        if path.exists() and not overwrite:
            raise InputError(f"{path}: exists. Pass --overwrite to replace it.")
        yield
