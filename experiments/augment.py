"""Writes labelled synthetic rows, in the labelled table's own units.

python -m experiments.augment --target=labelled.parquet --source=unlabelled.parquet --output=synthetic.parquet
"""

from collections.abc import Iterator
from pathlib import Path

from absl.flags import DEFINE_integer

from data_prep.cli.console import Progress, run_command
from experiments.cli import command, flags


def main() -> None:
    from experiments.cli import inputs
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.table_files import check_table_name

    output = flags.required_path("output")
    check_table_name(output)
    with claimed_output(output, inputs.input_paths(), flags.given("overwrite")):
        augment(output)


def augment(output: Path) -> None:
    import numpy as np

    from experiments.cli import inputs, provenance
    from experiments.cli.tensorflow_start import load_tensorflow
    from ser_gan.evaluation import augmenters
    from ser_gan.evaluation.conditions import Arm
    from ser_gan.evaluation.descriptions import History
    from ser_gan.evaluation.resources import threads_per_job
    from ser_gan.runtime.files import check_room
    from ser_gan.runtime.workspace import Workspace
    from ser_gan.table_files import bytes_per_value, write_table
    from ser_gan.table_files.limits import check_limits
    from ser_gan.tables import Table

    setup = inputs.read_setup(thesis_command=False)
    (fold,), runner = setup.whole, command.runner_for(setup)
    per_class, names = flags.given("rows_per_class", len(fold.source)), fold.train.feature_names
    if per_class > len(fold.source):
        setup.notes.append(f"The source has only {len(fold.source):,} rows, so synthetic rows will repeat.")
    total = per_class * len(setup.emotions)
    check_limits(output, total, len(names))
    check_room(output, total * len(names) * bytes_per_value(output))
    command.announce(provenance.describe("augment", setup), runner)

    arm = Arm([fold], History(), augmenters.factories(setup, flags.given("domain_shift", 0.0))["cyclegan"])
    runner.run([arm])
    load_tensorflow(threads_per_job(1))
    sampler = arm.trials(setup.seed)[0].sampler
    assert sampler is not None
    given = fold.as_given[0]  # of pooled corpora, the first gives the units
    own_rows = given.features if given.origins is None else given.features[given.origins == given.origins[0]]
    sampler.learn(fold.train, Workspace(runner.store)).keep_feasible(own_rows)

    def batches() -> Iterator[Table]:
        written = 0
        with Progress("Writing", total, "rows") as progress:
            for rows, labels in sampler.sample(per_class):
                ids = np.char.add("synthetic_", np.arange(written, written + len(rows)).astype(str))
                marks = np.ones(len(rows), bool)
                yield Table(
                    str(output),
                    ids,
                    rows,
                    names,
                    labels,
                    synthetic=marks,
                    feature_set=fold.train.feature_set,
                    sample_rate=fold.train.sample_rate,
                )
                written += len(rows)
                progress.advance(len(rows))

    write_table(output, batches())
    print(f"Wrote {output}: {per_class:,} synthetic rows of each of {len(setup.emotions)} classes.")


if __name__ == "__main__":
    flags.define_output("The synthetic table: .parquet, .csv, .tsv or .arff.")
    DEFINE_integer("rows_per_class", None, "Rows to make. Default: one for each source row.", lower_bound=1)
    flags.define_source_use("0")
    command.define_job_flags()
    run_command(main)
