"""Every table and figure of the thesis and the poster, in one report."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

STUDIES = ["transfer", "within", "cross", "selection", "balance", "baselines"]

if __name__ == "__main__":
    flags.define_feature_counts()
    parts = ["gan", *flags.WITHIN, *flags.CROSS, *flags.SAHU]
    command.define_thesis_flags(parts, "those of each experiment", test=True, folds=True)
    run_command(lambda: command.run_studies("tables", STUDIES))
