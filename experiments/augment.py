"""Writes labelled synthetic rows, in the labelled table's own units.

python -m experiments.augment --target=labelled.parquet --source=unlabelled.parquet --output=synthetic.parquet
"""

from collections.abc import Iterator

from absl.flags import DEFINE_integer

from data_prep.cli.console import Progress, run_command
from experiments.cli import command, flags


def main() -> None:
    import joblib

    from experiments.cli import provenance, settings
    from experiments.cli.tensorflow_start import load_tensorflow
    from ser_gan.jobs import augment
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.runtime.training_run import TrainingRun
    from ser_gan.table_files import check_table_fits, check_table_name, write_table
    from ser_gan.tables import Table

    check_table_name(output := flags.required_path("output"))
    with claimed_output(output, settings.input_files().paths, flags.given("overwrite")):
        experiment = settings.experiment()
        training = augment.training(experiment)
        source, classes = experiment.whole[0].source, len(experiment.emotions)
        if (per_class := flags.given("rows_per_class", len(source))) > len(source):
            experiment.notes.append(f"The source has only {len(source):,} rows, so synthetic rows will repeat.")
        check_table_fits(output, per_class * classes, len(source.feature_names))
        with command.running(experiment, provenance.describe("augment", experiment)) as runner:
            runner([training])
        load_tensorflow(joblib.cpu_count())
        with Progress("Writing", "rows") as progress:

            def batches() -> Iterator[Table]:
                progress(done := 0, per_class * classes)
                for batch in augment.synthetic_rows(experiment, per_class, TrainingRun(command.store())):
                    yield batch
                    progress(done := done + len(batch), per_class * classes)

            write_table(output, batches())
    print(f"Wrote {output}: {per_class:,} synthetic rows of each of {classes} classes.")


if __name__ == "__main__":
    flags.define_output("The synthetic table: .parquet, .csv, .tsv or .arff.")
    DEFINE_integer("rows_per_class", None, "Rows to make. Default: one for each source row.", lower_bound=1)
    command.define_job_flags()
    run_command(main)
