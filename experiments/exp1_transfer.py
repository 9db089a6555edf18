"""Experiment 1: how close synthetic rows come to the target (Figures 4.1 and 4.2)."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(["gan"], *flags.WORKERS, lambda_cls="0,1,2,3")
    run_command(lambda: command.run_studies("exp1_transfer", {"transfer": {}}))
