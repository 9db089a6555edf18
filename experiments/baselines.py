"""Sahu's auto-encoder and conditional GAN.

The poster's tables and plots, and section 2.2 of the thesis.

On the bundled demo, and on your own tables:
  ser-gan baselines
  ser-gan baselines --target=iemocap.parquet --source=tedlium.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(flags.SAHU, *flags.TEST, *flags.REPEATS, *flags.WORKERS, "folds")
    run_command(lambda: command.run_studies("baselines", {"baselines": {}}), flags.USUAL_IN_THESIS)
