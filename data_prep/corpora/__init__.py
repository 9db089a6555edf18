"""One module for each corpus, with `read(path) -> Listing` and a docstring that gives the layout."""

import importlib
import pkgutil
from pathlib import Path

from data_prep.utterances import Listing
from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError, some_of

NAMES = tuple(module.name for module in pkgutil.iter_modules(__path__))


def read(name: str, path: str | Path, choices: ColumnChoices = NO_CHOICES) -> Listing:
    """Lists a corpus's clips. A manifest follows `choices`."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: No such file or directory.")
    if name != "manifest" and choices != NO_CHOICES:
        raise InputError("The flags that name columns go only with --corpus=manifest.")
    reader = importlib.import_module(f"{__name__}.{name}")
    listing: Listing = reader.read(path, choices) if name == "manifest" else reader.read(path)
    if not listing.utterances:
        if listing.skipped:
            raise InputError(f"{path}: has no usable audio. {some_of(listing.skipped)}.")
        raise InputError(f"{path}: found no utterances. Expected {reader.__doc__}")
    return listing
