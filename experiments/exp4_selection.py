"""Can synthetic rows select features?

Experiment 4 of the thesis: Figure 4.5.

On the bundled demo, and on your own tables:
  ser-gan exp4_selection
  ser-gan exp4_selection --target=iemocap.parquet --source=tedlium.parquet \\
      --test=msp_improv.parquet
"""

from data_prep.cli.console import run_command
from experiments.cli import command, flags

if __name__ == "__main__":
    parts = ["gan", "cross_real", "cross_real_syn"]
    command.define_thesis_flags(parts, *flags.TEST, *flags.REPEATS, *flags.WORKERS, "feature_counts", lambda_cls="2")
    run_command(
        lambda: command.run_studies("exp4_selection", {"selection": flags.feature_counts()}), flags.USUAL_IN_THESIS
    )
