"""How does the CycleGAN improve as it trains?

Trains one fold in stages, and shows Eq. 4.1 and Syn. UAR against iterations.

On the bundled demo, and on your own tables:
  ser-gan convergence
  ser-gan convergence --target=iemocap.parquet --source=tedlium.parquet
"""

from absl.flags import DEFINE_integer

from data_prep.cli.console import run_command
from experiments.cli import command, flags


def main() -> None:
    options = {"fold_number": flags.given("fold"), "stage_count": flags.given("stages")}
    command.run_studies("convergence", {"convergence": options})


if __name__ == "__main__":
    DEFINE_integer("fold", 1, "The fold to train.", lower_bound=1)
    DEFINE_integer("stages", 8, "How often to measure it.", lower_bound=1)
    command.define_thesis_flags(["gan", *flags.WITHIN], *flags.REPEATS, "folds", lambda_cls="2")
    run_command(main, flags.USUAL_IN_THESIS)
