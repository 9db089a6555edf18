"""Experiment 4: feature selection by Eq. 4.1 (Figure 4.5)."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    flags.define_feature_counts()
    command.define_thesis_flags(["gan", "cross_real", "cross_real_syn"], "2", test=True)
    run_command(lambda: command.run_studies("exp4_selection", ["selection"]))
