"""Experiment 3: training on one corpus and testing on another (Table 4.5)."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(["gan", *flags.CROSS], "0,1,2,3", test=True)
    run_command(lambda: command.run_studies("exp3_cross", ["cross"]))
