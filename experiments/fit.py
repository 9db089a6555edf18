"""Trains an emotion classifier, and scores it.

The scores are on held-out speakers, and `predict` uses the saved model:
  ser-gan fit --target=labelled.parquet --output=model.npz
"""

from dataclasses import replace
from typing import Any

from absl.flags import DEFINE_bool, DEFINE_enum

from data_prep.cli.console import run_command
from experiments.cli import command, flags
from ser_gan.errors import InputError
from ser_gan.samplers import SAMPLERS


def main() -> None:
    from experiments.cli import provenance, settings
    from experiments.reporting import console, report
    from experiments.reporting.results import Results
    from experiments.studies import conducting, fitting
    from ser_gan.jobs.fit import fit_model, recipe_for
    from ser_gan.jobs.predict import declared
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.table_files import TABLE_ENDINGS

    output, keep = flags.required_path("output"), flags.given("keep")
    if output.suffix.lower() in TABLE_ENDINGS:
        raise InputError(f"{output}: is the name of a table. Name the model like model.npz.")
    with claimed_output(output, settings.input_files().paths, flags.given("overwrite")):
        experiment = settings.experiment(real_only=keep == "real-only")
        features = declared(experiment.target.name, experiment.target, settings.feature_settings())
        recipe = recipe_for(experiment, keep, flags.given("sampler"), flags.given("copies"))
        run = provenance.describe("fit", experiment, recipe.has_networks)
        with command.running("fit", experiment, run, recipe.has_networks) as (runner, _):
            fitted = fit_model(experiment, runner, recipe)
        recorded: dict[str, Any] = (
            {"feature_set": features.feature_set, "sample_rate": features.sample_rate} if features else {}
        )
        replace(fitted.predictor, about=run | fitted.predictor.about, **recorded).save(output)

    folder = flags.required_path("out_dir") / "fit" / provenance.run_name(experiment, run)
    conducting.results_of({"fitting": fitting.found(experiment, fitted)}, run).save(folder)
    results = Results.load(folder)
    by_table = zip(flags.paths("target"), fitted.score.by_table, strict=False)
    lines = [f"UAR of the model on {path}: {uar:.2f}." for path, uar in by_table]
    if fitted.on_test and experiment.test:
        lines.append(f"UAR of the model on {experiment.test.name}, one file at a time: {fitted.on_test.mean:.2f}.")
    lines.append(f"Wrote {output}: the {fitted.kept} model, trained on all speakers.")
    print(console.closing(results, report.write(results, folder, conducting.report_of), folder, *lines))


if __name__ == "__main__":
    flags.define_output("The model file, such as model.npz.")
    DEFINE_enum(
        "keep",
        "best",
        ["best", "real-only", "augmented"],
        "best uses borrowed rows, copies, and any GAN-free sampler that clearly helps. augmented trains a CycleGAN.",
    )
    DEFINE_enum("sampler", None, [*SAMPLERS, "none"], "Always use this sampler's rows.", case_sensitive=False)
    DEFINE_bool("copies", True, "Learn from the perturbed copies that `extract --copies` measured.")
    command.define_job_flags(*flags.TEST, *flags.FEATURES, "folds", *flags.WORKERS, parts=["gan", *flags.SAHU])
    run_command(
        main,
        (
            "target",
            "output",
            "overwrite",
            "emotions",
            "rename",
            "keep",
            "borrow",
            "source",
            "test",
            "folds",
            "label_column",
            "speaker_column",
            "seed",
            "out_dir",
        ),
    )
