"""Experiment 2: augmentation within one corpus (Table 4.3, Figures 4.3 and 4.4)."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(["gan", *flags.WITHIN], *flags.REPEATS, *flags.WORKERS, "folds", lambda_cls="0,2")
    run_command(lambda: command.run_studies("exp2_within", {"within": {}}))
