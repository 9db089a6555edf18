"""Lists the inputs of `predict` that say who speaks or what the truth is: a manifest, or a folder with a pattern."""

from collections.abc import Sequence
from pathlib import Path

from data_prep import corpora
from data_prep.path_pattern import PathPattern
from data_prep.utterances import Listing
from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError
from ser_gan.table_files import TABLE_ENDINGS
from ser_gan.table_files.columns import find_roles
from ser_gan.table_files.formats import open_table

MOST_NUMBER_COLUMNS = 20  # of a manifest


def described_clips(
    inputs: Sequence[Path], pattern: str | None, columns: ColumnChoices, feature_names: Sequence[str]
) -> Listing | None:
    """Returns None for other inputs: a table of features, and recordings about which nothing is known."""
    if pattern:
        if len(inputs) > 1 or inputs[0].is_file():
            raise InputError("--pattern needs one folder as --input.")
        return PathPattern(pattern).applied_to(corpora.read("folder", inputs[0], columns), inputs[0])
    if len(inputs) > 1 or inputs[0].suffix.lower() not in TABLE_ENDINGS:
        return None
    file = open_table(inputs[0], [*feature_names, *columns.roles.values()])
    numbers = len(file.holding("numbers"))
    has_features = set(feature_names) & set(file.names) - {""} or (
        not any(feature_names) and numbers >= len(feature_names)
    )
    if file.is_ours or has_features or numbers > MOST_NUMBER_COLUMNS:
        return None
    try:
        return corpora.read("manifest", inputs[0], columns)
    except InputError:
        if numbers and not find_roles(file, columns, only=["file"]):  # more likely a table of other features
            return None
        raise
