"""Sahu's baselines: the poster's tables and plots, and the conditional and the vanilla GAN."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(flags.SAHU, *flags.TEST, *flags.REPEATS, *flags.WORKERS, "folds")
    run_command(lambda: command.run_studies("baselines", {"baselines": {}}))
