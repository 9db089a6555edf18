"""Writes a table of labelled synthetic rows.

They are in the labelled table's own units:
  ser-gan augment --target=labelled.parquet --output=synthetic.parquet
"""

from collections.abc import Iterator

from absl.flags import DEFINE_enum, DEFINE_integer

from data_prep.cli.console import run_command
from experiments.cli import command, flags
from ser_gan.samplers import SAMPLERS

WORK_PER_VALUE = (3e4, 6e3)  # of making and writing it as text and as Parquet, in the unit of `evaluation.costs`


def main() -> None:
    import joblib

    from experiments.cli import provenance, settings
    from experiments.cli.tensorflow_start import load_tensorflow
    from ser_gan.evaluation.augmenters import needs_of
    from ser_gan.evaluation.experiment import check_has_donors
    from ser_gan.jobs import augment
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.runtime.training_run import TrainingRun
    from ser_gan.table_files import check_table_fits, check_table_name, write_table
    from ser_gan.table_files.formats import PARQUET_ENDINGS
    from ser_gan.tables import Table

    check_table_name(output := flags.required_path("output"))
    with claimed_output(output, settings.input_files().paths, flags.given("overwrite")):
        experiment = settings.experiment(borrows=False)
        if settings.input_files().donors:
            check_has_donors(experiment)
        sampler, classes = augment.sampler_name(experiment, flags.given("sampler")), len(experiment.emotions)
        networks, natural = SAMPLERS[sampler].has_networks, augment.natural_count(experiment, sampler)
        if (per_class := flags.given("rows_per_class", natural)) > natural and needs_of(sampler):
            experiment.notes.append(f"A class has only {natural:,} rows to start from, so synthetic rows will repeat.")
        check_table_fits(output, per_class * classes, len(experiment.target.feature_names))
        total, run = per_class * classes, provenance.describe("augment", experiment, networks)
        writing = (
            WORK_PER_VALUE[output.suffix.lower() in PARQUET_ENDINGS] * total * len(experiment.target.feature_names)
        )
        with command.running("augment", experiment, run, networks, writing) as (runner, meter):
            runner([augment.training(experiment, sampler)])
            if networks:
                load_tensorflow(joblib.cpu_count())

            def batches() -> Iterator[Table]:
                meter.closing("Writing", done := 0)
                for batch in augment.synthetic_rows(experiment, per_class, TrainingRun(command.store()), sampler):
                    yield batch
                    meter.closing("Writing", (done := done + len(batch)) / total)

            write_table(output, batches())
    print(f"Wrote {output}: {per_class:,} synthetic rows of each of {classes} classes.")


if __name__ == "__main__":
    flags.define_output("The synthetic table: .parquet, .csv, .tsv or .arff.")
    DEFINE_integer("rows_per_class", None, "Rows to make. Default: one for each source or borrowed row.", lower_bound=1)
    DEFINE_enum("sampler", None, SAMPLERS, "Default: borrowed with --borrow, and else cyclegan.", case_sensitive=False)
    command.define_job_flags(parts=["gan", *flags.SAHU], borrow="none")
    run_command(
        main,
        (
            "target",
            "output",
            "overwrite",
            "rows_per_class",
            "sampler",
            "source",
            "borrow",
            "emotions",
            "rename",
            "domain_shift",
            "preset",
            "seed",
            "out_dir",
        ),
    )
