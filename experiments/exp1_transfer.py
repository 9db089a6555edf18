"""How close do synthetic rows come to real ones?

Experiment 1 of the thesis: Figures 4.1 and 4.2.

On the bundled demo, and on your own tables:
  ser-gan exp1_transfer
  ser-gan exp1_transfer --target=iemocap.parquet --source=tedlium.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(["gan"], *flags.WORKERS, lambda_cls="0,1,2,3")
    run_command(lambda: command.run_studies("exp1_transfer", {"transfer": {}}), flags.USUAL_IN_THESIS)
