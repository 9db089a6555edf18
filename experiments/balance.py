"""Should rows be similar, or easy to tell apart?

Chapter 5: the mean-std loss, t-SNE maps, overfitting, and L1 against L2.

On the bundled demo, and on your own tables:
  ser-gan balance
  ser-gan balance --target=iemocap.parquet --source=tedlium.parquet \\
      --test=msp_improv.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(
        ["gan", *flags.CROSS], *flags.TEST, *flags.REPEATS, *flags.WORKERS, lambda_cls="0,1,2,3"
    )
    run_command(lambda: command.run_studies("balance", {"balance": {}}), flags.USUAL_IN_THESIS)
