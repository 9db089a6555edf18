"""The flags that say what a column is, for every command that reads a table, a labels file or a manifest."""

from dataclasses import fields

from absl import flags

from ser_gan.column_choices import ColumnChoices


def define() -> None:
    """Defines one flag for each field of ColumnChoices."""
    flags.DEFINE_string("id_column", None, "The column that names each row. Default: id, file and the like.")
    flags.DEFINE_string("label_column", None, "The column of labels. Default: label, emotion and the like.")
    flags.DEFINE_string("speaker_column", None, "The column of speakers. Default: speaker, actor and the like.")
    flags.DEFINE_string("session_column", None, "The column of sessions. Default: session and the like.")
    flags.DEFINE_list("feature_columns", None, "All the features, as names or patterns: 'mfcc*,pitch'.")
    flags.DEFINE_list("ignore_columns", None, "Columns to pass over, as names or patterns.")


def choices() -> ColumnChoices:
    """Returns what the flags say."""
    return ColumnChoices(*(getattr(flags.FLAGS, field.name) for field in fields(ColumnChoices)))
