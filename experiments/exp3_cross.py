"""Experiment 3: training on one corpus and testing on another (Table 4.5)."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(
        ["gan", *flags.CROSS], *flags.TEST, *flags.REPEATS, *flags.WORKERS, lambda_cls="0,1,2,3"
    )
    run_command(lambda: command.run_studies("exp3_cross", {"cross": {}}))
