"""Every table and figure, in one report.

Runs all experiments of the thesis and the poster.

On the bundled demo, and on your own tables:
  ser-gan tables
  ser-gan tables --target=iemocap.parquet --source=tedlium.parquet \\
      --test=msp_improv.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

STUDIES = ["transfer", "within", "cross", "selection", "balance", "baselines"]

if __name__ == "__main__":
    names = (*flags.TEST, *flags.REPEATS, *flags.WORKERS, "folds", "feature_counts")
    parts = ["gan", *flags.WITHIN, *flags.CROSS, *flags.SAHU]
    command.define_thesis_flags(parts, *names, lambda_cls="those of each experiment")
    run_command(
        lambda: command.run_studies("tables", {name: {} for name in STUDIES} | {"selection": flags.feature_counts()}),
        flags.USUAL_IN_THESIS,
    )
