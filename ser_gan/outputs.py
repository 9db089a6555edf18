"""Guards a command's output from before the long work until it is written."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.files import check_writable
from ser_gan.locks import Busy, locked
from ser_gan.names import AUDIO_ENDINGS


@contextmanager
def claimed_output(path: str | Path, inputs: Iterable[str | Path], overwrite: bool) -> Iterator[None]:
    """Refuses an output that cannot be written or would destroy something, and keeps other commands off it."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a {'folder' if path.is_dir() else 'device'}. The output must name a file.")
    if path.exists() and any(Path(given).exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path}: is also an input. Choose another output.")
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
