"""Labels audio files, folders of audio or a table with a model from `fit`.

python -m experiments.predict --model=model.npz --input=recordings --output=labels.csv
"""

import sys
from pathlib import Path

from absl.flags import DEFINE_bool, DEFINE_multi_string, DEFINE_string

from data_prep.cli import column_flags
from data_prep.cli.console import run_command
from data_prep.utterances import Skipped, check_few_skipped
from experiments.cli import flags
from ser_gan.errors import InputError, some_of


def main() -> None:
    from experiments.cli import inputs
    from experiments.reporting import predictions as prediction_files
    from ser_gan.runtime.outputs import claimed_output

    model, paths, output = flags.required_path("model"), inputs.paths_of("input"), flags.path("output")
    if output is None:
        return predict(model, paths, None)
    prediction_files.check_name(output)
    with claimed_output(output, [model, *paths], flags.given("overwrite")):
        predict(model, paths, output)


def predict(model: Path, paths: list[Path], output: Path | None) -> None:
    from experiments.cli import inputs
    from experiments.reporting import predictions as prediction_files
    from ser_gan.classifiers.predictor import Predictor
    from ser_gan.runtime.outputs import check_not_an_input
    from ser_gan.table_files import TABLE_ENDINGS, read_features

    predictor = Predictor.load(model)
    recipe = inputs.declared_recipe(str(model), predictor.feature_set, predictor.sample_rate)
    skipped: list[Skipped] = []
    if tables := [path for path in paths if path.suffix.lower() in TABLE_ENDINGS]:
        if len(paths) > 1:
            raise InputError(f"{tables[0]}: a table must be the only --input.")
        table, lines = read_features(tables[0], predictor.feature_names, column_flags.choices())
    elif recipe is None:
        raise InputError(
            f"{model}: its training table did not record how its features were measured. To label audio, "
            "declare that with --feature_set and --sample_rate."
        )
    else:
        from data_prep import extraction, finding, summary

        listing = finding.list_audio(paths)
        if output:
            check_not_an_input(output, listing.files)
        table, outcome = extraction.extract_to_table(listing.utterances, recipe, some_of(paths))
        skipped = outcome.skipped
        lines = [*summary.left_out_lines(listing), *summary.flaw_lines(outcome.flaws)]
    answers = predictor.predict(table, flags.given("adapt_scaling"))
    for line in lines:
        print(line, file=sys.stdout if output else sys.stderr)
    for clip in skipped:
        print(f"Skipped {clip}", file=sys.stderr)

    frame = prediction_files.as_frame(table.ids, predictor.classes, answers)
    if output:
        prediction_files.write(output, frame)
        unfamiliar = f" {count:,} are marked as unlike the training rows." if (count := frame.unfamiliar.sum()) else ""
        print(f"Wrote {output}: {len(table):,} rows.{unfamiliar}")
    else:
        print(prediction_files.as_text(frame), end="")
    check_few_skipped(table.name, len(skipped), len(table), str(output or "The output"))


if __name__ == "__main__":
    DEFINE_string("model", None, "A model file from `fit`.", required=True)
    DEFINE_multi_string("input", None, "Audio files and folders, or one table.", required=True)
    flags.define_output("The labels and probabilities: .csv, .tsv or .parquet. Default: print them.", required=False)
    DEFINE_bool("adapt_scaling", False, "Z-score a mixed batch by itself, as far as it is from a new corpus.")
    flags.define_recipe()
    column_flags.define()
    run_command(main)
