"""Every table and figure of the thesis and the poster, in one report."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

STUDIES = ["transfer", "within", "cross", "selection", "balance", "baselines"]

if __name__ == "__main__":
    names = (*flags.TEST, *flags.REPEATS, *flags.WORKERS, "folds", "feature_counts")
    parts = ["gan", *flags.WITHIN, *flags.CROSS, *flags.SAHU]
    command.define_thesis_flags(parts, *names, lambda_cls="those of each experiment")
    run_command(
        lambda: command.run_studies("tables", {name: {} for name in STUDIES} | {"selection": flags.feature_counts()})
    )
