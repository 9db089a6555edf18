"""Trains one fold in stages, and shows Eq. 4.1 and Syn. UAR against the number of iterations."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    flags.define_stages()
    command.define_thesis_flags(["gan", "real", "syn"], "2", folds=True, workers=False)
    run_command(lambda: command.run_studies("convergence", ["convergence"]))
