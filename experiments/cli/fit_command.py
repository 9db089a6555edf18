"""Spells the `fit` command that follows a recipe on the tables that this command was given."""

import shlex
from dataclasses import fields

from data_prep.cli import column_flags
from experiments.cli import flags
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.recipes import REAL_ROWS, Recipe
from ser_gan.presets import FAST, flag_name


def fit_command(recipe: Recipe, experiment: Experiment) -> str:
    """Returns a line for a POSIX shell."""
    settings = [flag_name(part, spec.name) for part in ("gan", *flags.SAHU) for spec in fields(getattr(FAST, part))]
    names = [*flags.TRAINING, *flags.TEST, *column_flags.NAMES, "folds", "self_label", *["borrow"] * recipe.borrows]
    typed = [flags.FLAGS[name] for name in (*names, *("preset", *settings) * recipe.has_networks)]
    words = [word for flag in typed if flag.present for word in flag.serialize().splitlines()]
    if recipe == REAL_ROWS:
        words.append("--keep=real-only")
    else:
        words += [f"--sampler={recipe.sampler}"] * bool(recipe.sampler)
        words += ["--borrow=none"] * bool(experiment.donors and not recipe.borrows)
        words += ["--nocopies"] * bool(experiment.whole[0].copies and not recipe.copies)
        words += [f"--domain_shift={recipe.domain_shift:g}"] * bool(recipe.domain_shift)
    return shlex.join(["python", "-m", "experiments.fit", *words, "--output=model.npz"])
