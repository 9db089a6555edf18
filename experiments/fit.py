"""Trains an emotion classifier for `predict`, with synthetic rows only if they do better on held-out speakers.

python -m experiments.fit --target=labelled.parquet --output=model.npz
"""

from absl.flags import DEFINE_enum

from data_prep.console import run_command
from experiments import command, flags

REAL_ONLY, AUGMENTED = "real-only", "augmented"


def main() -> None:
    from experiments import augmenters, inputs, provenance
    from experiments.results import plain
    from experiments.running.arms import Arm
    from ser_gan.classifiers import Linear
    from ser_gan.evaluation import Classify
    from ser_gan.predictor import Predictor, Train
    from ser_gan.table_files import check_output

    output = flags.required_path("output")
    check_output(output, inputs.input_paths(), flags.given("overwrite"), is_table=False)
    setup = inputs.read_setup(thesis_command=False)
    recipe = inputs.declared_recipe(setup.target.name, setup.target.feature_set, setup.target.sample_rate)
    cyclegan = augmenters.factories(setup, flags.given("domain_shift", 0.0))["cyclegan"]
    real = Arm(setup.within, Classify("linear", Linear()), tags=augmenters.AS_PREDICTED)
    finals = {REAL_ONLY: Arm(setup.whole, Train(Linear()))}
    run, runner = provenance.describe("fit", setup), command.runner_for(setup)
    command.announce(run, runner)

    runner.run([real, finals[REAL_ONLY]])
    both = augmenters.augmented(real, cyclegan, True, {})
    if flags.given("keep") != REAL_ONLY:  # trained beside the folds, on a core that would stand idle
        classifier = augmenters.on_both(float(finals[REAL_ONLY].results[0]["facts/C"]), cyclegan, setup.whole[0])
        finals[AUGMENTED] = Arm(setup.whole, Train(classifier), cyclegan, trial_options=augmenters.TRIAL_OPTIONS)
    runner.run([both, *finals.values()])
    gain = both.score().gain_over(real.score())
    winner = AUGMENTED if gain.points > 0 else REAL_ONLY
    kept = winner if flags.given("keep") == "best" else flags.given("keep")

    uars = {REAL_ONLY: real.score().mean, AUGMENTED: both.score().mean}
    about = plain(run | {"kept": kept, "split": setup.split, "uar": uars, "gain": vars(gain)})
    feature_set, rate = (recipe.feature_set, recipe.sample_rate) if recipe else (None, None)
    names = list(setup.target.feature_names)
    Predictor(list(setup.emotions), names, feature_set, rate, about, finals[kept].results[0]).save(output)
    print(f"\nUAR over {setup.split}: {', '.join(f'{name} {uar:.2f}' for name, uar in uars.items())}.")
    print(f"Gain from synthetic rows, with its 95% interval: {gain}.")
    print(f"{winner.capitalize()} training won by {abs(gain.points):.2f} points.")
    print(f"Wrote {output}: the {kept} model, trained on all speakers.")


if __name__ == "__main__":
    flags.define_output("The model file, such as model.npz.")
    DEFINE_enum("keep", "best", ["best", REAL_ONLY, AUGMENTED], "Which model to save.")
    flags.define_recipe()
    flags.define_source_use("0")
    flags.define_folds()
    flags.define_workers()
    command.define_job_flags()
    run_command(main)
