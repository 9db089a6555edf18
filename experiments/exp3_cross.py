"""Do synthetic rows help on another corpus?

Experiment 3 of the thesis: Table 4.5.

On the bundled demo, and on your own tables:
  ser-gan exp3_cross --lambda_cls=2
  ser-gan exp3_cross --target=iemocap.parquet --source=tedlium.parquet \\
      --test=msp_improv.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(
        ["gan", *flags.CROSS], *flags.TEST, *flags.REPEATS, *flags.WORKERS, lambda_cls="0,1,2,3"
    )
    run_command(lambda: command.run_studies("exp3_cross", {"cross": {}}), flags.USUAL_IN_THESIS)
