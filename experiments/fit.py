"""Trains an emotion classifier for `predict`, with synthetic rows only if they clearly help on held-out speakers.

python -m experiments.fit --target=labelled.parquet --output=model.npz
"""

from dataclasses import replace
from typing import Any

from absl.flags import DEFINE_enum

from data_prep.cli.console import run_command
from experiments.cli import command, flags
from ser_gan.errors import InputError


def main() -> None:
    from experiments.cli import provenance, settings
    from ser_gan.jobs.fit import fit_model
    from ser_gan.jobs.predict import declared
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.table_files import TABLE_ENDINGS

    output = flags.required_path("output")
    if output.suffix.lower() in TABLE_ENDINGS:
        raise InputError(f"{output}: is the name of a table. Name the model like model.npz.")
    with claimed_output(output, settings.input_files().paths, flags.given("overwrite")):
        experiment = settings.experiment()
        features = declared(experiment.target.name, experiment.target, settings.feature_settings())
        with command.running(experiment, run := provenance.describe("fit", experiment)) as runner:
            fitted = fit_model(experiment, runner, flags.given("keep"))
        recorded: dict[str, Any] = (
            {"feature_set": features.feature_set, "sample_rate": features.sample_rate} if features else {}
        )
        replace(fitted.predictor, about=run | fitted.predictor.about, **recorded).save(output)

    score, uars = fitted.score, (f"{name} {each.mean:.2f}" for name, each in fitted.scores.items())
    print(f"\nUAR over {experiment.split}: {', '.join(uars)}.")
    for path, uar in zip(flags.paths("target"), score.by_table, strict=False):
        print(f"UAR of the {fitted.kept} model on {path}: {uar:.2f}.")
    if len(fitted.scores) > 1:
        plain, augmented = fitted.scores.values()
        gain, helps, hurts = augmented.gain_over(plain), augmented.clearly_beats(plain), plain.clearly_beats(augmented)
        effect = "clearly help" if helps else "clearly hurt" if hurts else "bring no clear gain"
        doubt = ", from too few rows to be sure" if gain.low > 0 and not helps else ""
        print(f"Synthetic rows {effect}: {gain} points, with the 95% interval{doubt}.")
    if (over_chance := score.gain_over_chance).low < 1e-6:
        print(f"The model is no better than chance ({score.chance:.2f}) on these folds: {over_chance} points.")
    print(f"Wrote {output}: the {fitted.kept} model, trained on all speakers.")


if __name__ == "__main__":
    flags.define_output("The model file, such as model.npz.")
    DEFINE_enum(
        "keep", "best", ["best", "real-only", "augmented"], "Which model to save. best needs a clear gain to augment."
    )
    command.define_job_flags(*flags.FEATURES, "folds", *flags.WORKERS)
    run_command(main)
