"""Do synthetic rows help within one corpus?

Experiment 2 of the thesis: Table 4.3, and Figures 4.3 and 4.4.

On the bundled demo, and on your own tables:
  ser-gan exp2_within --lambda_cls=2
  ser-gan exp2_within --target=iemocap.parquet --source=tedlium.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(["gan", *flags.WITHIN], *flags.REPEATS, *flags.WORKERS, "folds", lambda_cls="0,2")
    run_command(lambda: command.run_studies("exp2_within", {"within": {}}), flags.USUAL_IN_THESIS)
