"""Trains an emotion classifier for `predict`, with synthetic rows only if they clearly help on held-out speakers.

python -m experiments.fit --target=labelled.parquet --output=model.npz
"""

from dataclasses import replace
from pathlib import Path

from absl.flags import DEFINE_enum

from data_prep.cli.console import run_command
from experiments.cli import command, flags
from ser_gan.errors import InputError

REAL_ONLY, AUGMENTED = "real-only", "augmented"


def main() -> None:
    from experiments.cli import inputs
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.table_files import TABLE_ENDINGS

    output = flags.required_path("output")
    if output.suffix.lower() in TABLE_ENDINGS:
        raise InputError(f"{output}: is the name of a table. Name the model like model.npz.")
    with claimed_output(output, inputs.input_paths(), flags.given("overwrite")):
        fit(output)


def fit(output: Path) -> None:
    from experiments.cli import inputs, provenance
    from experiments.reporting.results import plain
    from ser_gan.evaluation import augmenters
    from ser_gan.evaluation.fitting import predictor_from, recalibrated

    setup, keep = inputs.read_setup(thesis_command=False), flags.given("keep")
    recipe = inputs.declared_recipe(setup.target.name, setup.target.feature_set, setup.target.sample_rate)
    cyclegan = augmenters.factories(setup, flags.given("domain_shift", 0.0))["cyclegan"]
    tested, finals = ({REAL_ONLY: augmenters.real_only(folds, {}, True)} for folds in (setup.within, setup.whole))
    run, runner = provenance.describe("fit", setup), command.runner_for(setup)
    command.announce(run, runner)

    runner.run([tested[REAL_ONLY], finals[REAL_ONLY]])
    # The final model trains beside the folds, on a core that would stand idle.
    for arms in (tested,) if keep == REAL_ONLY else (tested, finals):
        arms[AUGMENTED] = augmenters.augmented(arms[REAL_ONLY], cyclegan, True, {})
    runner.run([*tested.values(), *finals.values()])
    scores = {name: arm.score() for name, arm in tested.items()}
    gain = scores[AUGMENTED].gain_over(scores[REAL_ONLY])
    kept = keep if keep != "best" else AUGMENTED if gain.low > 0 else REAL_ONLY

    uars = {name: score.mean for name, score in scores.items()}
    by_table = {}
    if setup.target.origins is not None:
        by_table = dict(zip(map(str, inputs.paths_of("target")), scores[kept].by_table, strict=True))
    about = run | {"kept": kept, "split": setup.split, "uar": uars, "uar_by_table": by_table, "gain": vars(gain)}
    model = recalibrated(predictor_from(setup.whole[0], finals[kept].results[0]), setup.within, tested[kept].results)
    feature_set, rate = (recipe.feature_set, recipe.sample_rate) if recipe else (None, None)
    replace(model, about=plain(about), feature_set=feature_set, sample_rate=rate).save(output)

    print(f"\nUAR over {setup.split}: {', '.join(f'{name} {uar:.2f}' for name, uar in uars.items())}.")
    for name, uar in by_table.items():
        print(f"UAR of the {kept} model on {name}: {uar:.2f}.")
    effect = "Synthetic rows clearly " + ("help" if gain.low > 0 else "hurt")
    effect = effect if gain.low > 0 or gain.high < 0 else "Synthetic rows bring no clear gain"
    print(f"{effect}: {gain} points, with the 95% interval.")
    if (over_chance := scores[kept].gain_over_chance).low < 1e-6:
        print(f"The model is no better than chance ({scores[kept].chance:.2f}) on these folds: {over_chance} points.")
    print(f"Wrote {output}: the {kept} model, trained on all speakers.")


if __name__ == "__main__":
    flags.define_output("The model file, such as model.npz.")
    DEFINE_enum(
        "keep", "best", ["best", REAL_ONLY, AUGMENTED], "Which model to save. best needs a clear gain to augment."
    )
    flags.define_recipe()
    flags.define_source_use("0")
    flags.define_folds()
    flags.define_workers()
    command.define_job_flags()
    run_command(main)
