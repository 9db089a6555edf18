"""Turns flags into the library's frozen settings."""

import shutil
from dataclasses import fields, replace
from pathlib import Path

from data_prep.cli import column_flags
from experiments.cli import flags
from ser_gan import demo
from ser_gan.audio import WHISPER_SETS, FeatureSettings
from ser_gan.errors import InputError
from ser_gan.evaluation.experiment import Experiment, ExperimentSettings
from ser_gan.jobs.inputs import InputFiles, read_experiment
from ser_gan.presets import PRESETS, Preset, flag_name
from ser_gan.table_files.renaming import Renaming


def input_files(borrows: bool = True) -> InputFiles:
    source, test, labels = map(flags.path, ("source", "test", "test_labels"))
    targets = flags.paths("target"), flags.paths("target_labels")
    columns, features, new_names = column_flags.choices(), flags.given("demo_features"), column_flags.new_names()
    donors = flags.paths("borrow") or (None if borrows else ())
    return InputFiles(*targets, source, test, labels, columns, features, new_names, donors)


def feature_settings() -> FeatureSettings | None:
    name, rate = flags.given("feature_set"), flags.given("sample_rate")
    if rate is None and name and name.lower() in WHISPER_SETS:  # which have only one
        return FeatureSettings(name)
    if (name is None) != (rate is None):
        raise InputError("--feature_set and --sample_rate go together.")
    return FeatureSettings(name, rate) if name else None


def preset_name(as_thesis: bool) -> str:
    """The thesis's commands default to its settings on named tables."""
    return flags.given("preset", "thesis" if as_thesis and flags.given("target") else "fast")


def experiment(as_thesis: bool = False, real_only: bool = False, borrows: bool = True) -> Experiment:
    """Reads the tables that the flags name, with the settings that they give. `borrows` is the default of --borrow."""
    preset = PRESETS[preset_name(as_thesis)]
    if as_thesis:  # the thesis defines syn_0 to syn_3 by Eq. 3.4 alone
        preset = replace(preset, gan=replace(preset.gan, lambda_mean_std=0))
    preset, notes = _with_overrides(preset), []
    if preset.gan.precision != "float32" and not has_bfloat16():
        notes.append("This processor has no bfloat16 instructions, so the run is in float32, which is faster on it.")
        preset = replace(preset, gan=replace(preset.gan, precision="float32"))
    lambdas = {replace(preset.gan, lambda_cls=value).lambda_cls for value in flags.numbers("lambda_cls", float) or ()}
    typed = {name: flags.given(name) for name in ("emotions", "self_label", "domain_shift", "seed")}
    typed |= {name: flags.given(name, unset) for name, unset in (("repeats", 1), ("gan_seeds", 1), ("folds", "auto"))}
    settings = ExperimentSettings(
        preset, tuple(sorted(lambdas)) or None, real_only=real_only, as_thesis=as_thesis, **typed
    )
    read = read_experiment(input_files(borrows), settings)
    if as_thesis and "test" in flags.FLAGS and not flags.given("target"):
        read = replace(
            read, test=Renaming(column_flags.new_names()).applied_to(demo.load("emodb", read.target.feature_set))
        )
    return replace(read, notes=notes + read.notes)


def has_bfloat16() -> bool:
    processor = Path("/proc/cpuinfo")
    return bool(shutil.which("nvidia-smi")) or (processor.exists() and "bf16" in processor.read_text())


def _with_overrides(preset: Preset) -> Preset:
    parts = {}
    for part, settings in vars(preset).items():
        for spec in fields(settings):
            flag = flag_name(part, spec.name)
            value = flags.numbers(flag, int) if isinstance(spec.default, tuple) else flags.given(flag)
            if value is not None and flag != "lambda_cls":
                try:
                    settings = replace(settings, **{spec.name: value})
                except InputError as error:
                    raise InputError(f"--{flag}{str(error).removeprefix(spec.name)}") from error
        parts[part] = settings
    return Preset(**parts)
