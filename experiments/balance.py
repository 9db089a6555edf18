"""Chapter 5: the mean-std loss, t-SNE maps, overfitting curves, and L1 against L2."""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    command.define_thesis_flags(
        ["gan", *flags.CROSS], *flags.TEST, *flags.REPEATS, *flags.WORKERS, lambda_cls="0,1,2,3"
    )
    run_command(lambda: command.run_studies("balance", {"balance": {}}))
