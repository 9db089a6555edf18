"""The flags that commands share. This module stays light, so that --help is quick."""

from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from absl import flags

from data_prep.cli import column_flags
from ser_gan.errors import InputError
from ser_gan.presets import PRESETS, THESIS, flag_name
from ser_gan.settings import shown

FLAGS = flags.FLAGS
_ONE_TO_100 = partial(flags.DEFINE_integer, lower_bound=1, upper_bound=100)
SHARED: dict[str, tuple[Any, Any, str]] = {
    "target": (flags.DEFINE_multi_string, None, "Labelled table. For several corpora, list them with commas."),
    "target_labels": (flags.DEFINE_multi_string, None, "File of id, label, speaker and session for each --target."),
    "source": (flags.DEFINE_string, None, "Unlabelled table. Default: the bundled LibriSpeech rows."),
    "borrow": (
        flags.DEFINE_multi_string,
        None,
        "Labelled tables to learn from and never to score on, with commas between. `bundled` is CREMA-D and EmoDB, "
        "and `none` is none.",
    ),
    "demo_features": (flags.DEFINE_string, None, "Without --target: emobase2010, the default, or whisper-base."),
    "emotions": (flags.DEFINE_list, None, "Labels to keep."),
    "test": (flags.DEFINE_string, None, "Labelled table of a second corpus, to test on."),
    "test_labels": (flags.DEFINE_string, None, "File of id, label and speaker for --test."),
    "preset": (partial(flags.DEFINE_enum, enum_values=list(PRESETS)), None, "Settings to start from."),
    "lambda_cls": (flags.DEFINE_list, None, "Weight of the classification loss."),
    "seed": (flags.DEFINE_integer, 0, "Seed of every random choice."),
    "out_dir": (flags.DEFINE_string, "runs", "Folder for results, TensorBoard logs and reusable work."),
    "jobs": (partial(flags.DEFINE_integer, lower_bound=1), None, "Worker processes. Default: by cores and memory."),
    "scheduler": (flags.DEFINE_string, None, "Address of a Dask scheduler whose workers share --out_dir."),
    "repeats": (_ONE_TO_100, 5, "Classifier seeds."),
    "gan_seeds": (_ONE_TO_100, 1, "Seeds of the generative models, each with --repeats classifiers."),
    "folds": (
        flags.DEFINE_string,
        "auto",
        "auto leaves one session out, or else makes up to 5 folds of speakers. Also speakers, each_speaker, a number "
        "of folds of speakers, column (the table's own `fold`), and rows, which flatters scores.",
    ),
    "feature_counts": (flags.DEFINE_list, None, "Values of n in Figure 4.5. Default: eight, up to all features."),
    "domain_shift": (
        partial(flags.DEFINE_float, lower_bound=0, upper_bound=10),
        None,
        "How far synthetic rows move toward source speakers' recording conditions. 1 suits another corpus.",
    ),
    "self_label": (
        flags.DEFINE_bool,
        None,
        "Guess labels for the source's rows, and learn from the surest. For a source that holds the target's "
        "emotions. Default: on where most of the source is by the target's speakers.",
    ),
    "feature_set": (flags.DEFINE_string, None, "The features' set, such as emobase2010, where no table records it."),
    "sample_rate": (flags.DEFINE_integer, None, "The rate in Hz at which they were measured, with --feature_set."),
    "report_only": (flags.DEFINE_bool, False, "Redraw from the saved results of this same command; train nothing."),
    "run_dir": (flags.DEFINE_string, None, "With --report_only: the folder that holds results.json."),
}
TRAINING = ("target", "target_labels", "source", "demo_features", "emotions", "seed", "out_dir")
TEST, WORKERS, REPEATS = ("test", "test_labels"), ("jobs", "scheduler"), ("repeats", "gan_seeds")
REDRAWING, FEATURES = ("report_only", "run_dir"), ("feature_set", "sample_rate")
USUAL_IN_THESIS = (  # what --help shows, of the flags that a command has
    *("target", "source", "test", "emotions", "preset", "lambda_cls", "feature_counts", "fold", "stages", "folds"),
    *("repeats", "gan_seeds", "seed", "jobs", "out_dir", "report_only"),
)
# The parts of a preset.
WITHIN, CROSS, SAHU = ("real", "syn", "real_syn"), ("cross_real", "cross_syn", "cross_real_syn"), ("aae", "cgan")


def given(name: str, default: Any = None) -> Any:
    """A flag's value, or `default` where it is unset or this command has no such flag."""
    value = FLAGS[name].value if name in FLAGS else None
    return default if value is None else value


def path(name: str) -> Path | None:
    """A shell leaves the ~ of --flag=~/file alone."""
    return None if given(name) is None else required_path(name)


def required_path(name: str) -> Path:
    return Path(given(name)).expanduser()


def paths(name: str) -> list[Path]:
    """Returns the paths of a repeated or listed flag. A file with a comma in its name is taken whole."""
    values = [typed] if isinstance(typed := given(name, []), str) else typed
    parts = (part for value in values for part in ([value] if Path(value).expanduser().exists() else value.split(",")))
    return [Path(part).expanduser() for part in parts]


def define(*names: str, **defaults: str) -> None:
    """Defines these shared flags. `defaults` says, for a flag's help, what it is in this command where it is unset."""
    for name in (*names, *defaults):
        definer, default, meaning = SHARED[name]
        definer(name, default, help=f"{meaning} Default: {defaults[name]}." if name in defaults else meaning)
    if "target" in names:
        column_flags.define()


def define_output(meaning: str, required: bool = True) -> None:
    """Defines the output file, and the leave to replace it."""
    flags.DEFINE_string("output", None, meaning, required=required)
    flags.DEFINE_bool("overwrite", False, "Replace --output if it exists.")


def feature_counts() -> dict[str, Any]:
    """Returns the options of the study of feature selection."""
    return {"feature_counts": numbers("feature_counts", int)}


def define_settings(parts: Iterable[str]) -> None:
    """One flag for each setting of the named parts of a preset."""
    definers: dict[Any, Any] = {int: flags.DEFINE_integer, float: flags.DEFINE_float, bool: flags.DEFINE_bool}
    definers |= {tuple: flags.DEFINE_list, str: flags.DEFINE_string}
    for part in parts:
        by_preset = {name: getattr(preset, part) for name, preset in PRESETS.items()}
        for spec in fields(getattr(THESIS, part)):
            if spec.name != "lambda_cls":
                values = (f"{name}: {shown(getattr(each, spec.name))}" for name, each in by_preset.items())
                meaning = f"{spec.metadata['meaning']} ({'; '.join(values)})."
                definers[type(spec.default)](flag_name(part, spec.name), None, meaning)


def numbers(name: str, kind: Any) -> tuple[Any, ...] | None:
    """A list flag as numbers."""
    if (typed := given(name)) is None:
        return None
    try:
        if typed:
            return tuple(kind(item) for item in typed)
    except ValueError:
        pass
    whole = "whole " if kind is int else ""
    raise InputError(f"--{name} must be {whole}numbers separated by commas, not '{','.join(typed)}'.")
