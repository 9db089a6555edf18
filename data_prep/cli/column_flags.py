"""The flags that say what a column is and what its labels mean, for every command that reads them."""

from dataclasses import fields

from absl import flags

from ser_gan.column_choices import ColumnChoices
from ser_gan.errors import InputError

NAMES = (*(field.name for field in fields(ColumnChoices)), "rename")


def define() -> None:
    """Defines one flag for each field of ColumnChoices, and --rename."""
    flags.DEFINE_string("id_column", None, "The column that names each row. Default: id, file and the like.")
    flags.DEFINE_string("label_column", None, "The column of labels. Default: label, emotion and the like.")
    flags.DEFINE_string("speaker_column", None, "The column of speakers. Default: speaker, actor and the like.")
    flags.DEFINE_string("session_column", None, "The column of sessions. Default: session and the like.")
    flags.DEFINE_list("feature_columns", None, "All the features, as names or patterns: 'mfcc*,pitch'.")
    flags.DEFINE_list("ignore_columns", None, "Columns to pass over, as names or patterns.")
    flags.DEFINE_list("rename", [], "Maps and merges labels: 'gio:happy,rab:angry'. 'other:' takes a label away.")


def new_names() -> dict[str, str]:
    """Returns each label's new name."""
    names: dict[str, str] = {}
    for pair in filter(str.strip, flags.FLAGS.rename):
        old, colon, new = (part.strip().lower() for part in pair.rpartition(":"))
        if not (old and colon):
            raise InputError(f"--rename takes pairs such as gio:happy, not {pair!r}.")
        if names.setdefault(old, new) != new:
            raise InputError(f"--rename gives {old} two names, {names[old]} and {new}.")
    return names


def choices() -> ColumnChoices:
    """Returns what the flags say."""
    return ColumnChoices(*(getattr(flags.FLAGS, field.name) for field in fields(ColumnChoices)))
