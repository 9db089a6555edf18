"""The flags that commands share. This module stays light, so that --help is quick."""

from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from absl import flags

from data_prep.cli import column_flags
from ser_gan.errors import InputError
from ser_gan.presets import FAST, PRESETS, THESIS, Preset, flag_name

FLAGS = flags.FLAGS
WITHIN = ("real", "syn", "real_syn")
CROSS = ("cross_real", "cross_syn", "cross_real_syn")
SAHU = ("aae", "cgan")


def given(name: str, default: Any = None) -> Any:
    """A flag's value, or `default` where it is unset or this command has no such flag."""
    value = FLAGS[name].value if name in FLAGS else None
    return default if value is None else value


def path(name: str) -> Path | None:
    """A shell leaves the ~ of --flag=~/file alone."""
    return None if given(name) is None else required_path(name)


def required_path(name: str) -> Path:
    return Path(given(name)).expanduser()


def define_tables(test: bool = False) -> None:
    flags.DEFINE_multi_string("target", None, "Labelled table. For several corpora, list them with commas.")
    flags.DEFINE_multi_string("target_labels", None, "File of id, label, speaker and session for each --target.")
    flags.DEFINE_string("source", None, "Unlabelled table. Default: the bundled LibriSpeech rows.")
    flags.DEFINE_list("emotions", None, "Labels to keep.")
    column_flags.define()
    if test:
        flags.DEFINE_string("test", None, "Labelled table of a second corpus, to test on.")
        flags.DEFINE_string("test_labels", None, "File of id, label and speaker for --test.")


def define_training(default_preset: str, lambdas: str | None) -> None:
    flags.DEFINE_enum("preset", None, list(PRESETS), f"Settings to start from. Default: {default_preset}.")
    if lambdas:
        flags.DEFINE_list("lambda_cls", None, f"Weight of the classification loss. Default: {lambdas}.")
    flags.DEFINE_integer("seed", 0, "Seed of every random choice.")
    flags.DEFINE_string("out_dir", "runs", "Folder for results, TensorBoard logs and reusable work.")


def define_workers() -> None:
    flags.DEFINE_integer("jobs", None, "Worker processes. Default: by cores, memory and model size.", lower_bound=1)
    flags.DEFINE_string("scheduler", None, "Address of a Dask scheduler whose workers share --out_dir.")


def define_repeats() -> None:
    flags.DEFINE_integer("repeats", 5, "Classifier seeds.", lower_bound=1, upper_bound=100)
    flags.DEFINE_integer("gan_seeds", 1, "Seeds of the generative models, each with --repeats classifiers.", 1, 100)


def define_folds() -> None:
    flags.DEFINE_enum(
        "folds",
        "auto",
        ["auto", "speakers", "rows"],
        "auto leaves one session out, or else makes 5 folds of speakers. rows ignores speakers, and flatters scores.",
    )


def define_feature_counts() -> None:
    flags.DEFINE_list("feature_counts", None, "Values of n in Figure 4.5. Default: eight, up to all features.")


def define_stages() -> None:
    flags.DEFINE_integer("fold", 1, "The fold to train.", lower_bound=1)
    flags.DEFINE_integer("stages", 8, "How often to measure it.", lower_bound=1)


def define_source_use(default_shift: str) -> None:
    meaning = "How far synthetic rows move toward source speakers' recording conditions. 1 suits another corpus."
    flags.DEFINE_float("domain_shift", None, f"{meaning} Default: {default_shift}.", lower_bound=0, upper_bound=10)
    flags.DEFINE_bool(
        "self_label",
        None,
        "Guess labels for the source's rows, and learn from the surest. For a source that holds the target's "
        "emotions. Default: on where most of the source is by the target's speakers.",
    )


def define_recipe() -> None:
    flags.DEFINE_string("feature_set", None, "The features' set, such as emobase2010, where no table records it.")
    flags.DEFINE_integer("sample_rate", None, "The rate in Hz at which they were measured, with --feature_set.")


def define_output(meaning: str, required: bool = True) -> None:
    flags.DEFINE_string("output", None, meaning, required=required)
    flags.DEFINE_bool("overwrite", False, "Replace --output if it exists.")


def define_redrawing() -> None:
    flags.DEFINE_bool("report_only", False, "Redraw from the saved results of this same command; train nothing.")
    flags.DEFINE_string("run_dir", None, "With --report_only: the folder that holds results.json.")


def define_settings(parts: Iterable[str]) -> None:
    """One flag for each setting of the named parts of a preset."""
    definers: dict[Any, Any] = {int: flags.DEFINE_integer, float: flags.DEFINE_float, bool: flags.DEFINE_bool}
    definers |= {tuple: flags.DEFINE_list, str: flags.DEFINE_string}
    for part in parts:
        for spec in fields(getattr(THESIS, part)):
            if spec.name != "lambda_cls":
                thesis, fast = (shown(getattr(getattr(preset, part), spec.name)) for preset in (THESIS, FAST))
                meaning = f"{spec.metadata['meaning']} (thesis: {thesis}; fast: {fast})."
                definers[type(spec.default)](flag_name(part, spec.name), None, meaning)


def shown(value: Any) -> str:
    """A setting as it is typed on the command line."""
    if isinstance(value, tuple | list):
        return ",".join(map(shown, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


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


def with_overrides(preset: Preset) -> Preset:
    parts = {}
    for part, settings in vars(preset).items():
        for spec in fields(settings):
            flag = flag_name(part, spec.name)
            value = numbers(flag, int) if isinstance(spec.default, tuple) else given(flag)
            if value is not None and flag != "lambda_cls":
                try:
                    settings = replace(settings, **{spec.name: value})
                except InputError as error:
                    raise InputError(f"--{flag}{str(error).removeprefix(spec.name)}") from error
        parts[part] = settings
    return Preset(**parts)
