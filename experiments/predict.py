"""Labels audio files, folders of audio or a table with a model from `fit`, as CSV.

python -m experiments.predict --model=model.npz --input=recordings --output=labels.csv
"""

import sys

from absl.flags import DEFINE_bool, DEFINE_multi_string, DEFINE_string

from data_prep.console import run_command
from data_prep.utterances import Skipped, check_few_skipped
from experiments import flags
from ser_gan.errors import InputError


def main() -> None:
    from experiments import inputs
    from experiments.reporting.formats import csv_text
    from ser_gan.files import write_text
    from ser_gan.predictor import Predictor
    from ser_gan.table_files import TABLE_ENDINGS, check_output, read_table

    model, paths, output = flags.required_path("model"), inputs.paths_of("input"), flags.path("output")
    if output:
        check_output(output, [model, *paths], flags.given("overwrite"), is_table=False)
    predictor = Predictor.load(model)
    recipe = inputs.declared_recipe(str(model), predictor.feature_set, predictor.sample_rate)
    skipped: list[Skipped] = []
    if tables := [path for path in paths if path.suffix.lower() in TABLE_ENDINGS]:
        if len(paths) > 1:
            raise InputError(f"{tables[0]}: a table must be the only --input.")
        table = read_table(tables[0])
    elif recipe is None:
        raise InputError(
            f"{model}: its training table did not record how its features were measured. To label audio, "
            "declare that with --feature_set and --sample_rate."
        )
    else:
        from data_prep.extraction import table_from_audio

        table, skipped = table_from_audio(paths, recipe.feature_set, recipe.sample_rate)
    for clip in skipped:
        print(f"Skipped {clip}", file=sys.stderr)

    probabilities = predictor.probabilities(table, flags.given("adapt_scaling"))
    rows = (
        [name, predictor.classes[row.argmax()], *(f"{value:.6f}" for value in row)]
        for name, row in zip(table.ids.tolist(), probabilities, strict=True)
    )
    text = csv_text([["id", "label", *(f"p_{label}" for label in predictor.classes)], *rows])
    if output:
        write_text(output, text)
        print(f"Wrote {output}: {len(table):,} rows.")
    else:
        print(text, end="")
    check_few_skipped(table.name, len(skipped), len(table), str(output or "The output"))


if __name__ == "__main__":
    DEFINE_string("model", None, "A model file from `fit`.", required=True)
    DEFINE_multi_string("input", None, "Audio files and folders, or one table.", required=True)
    flags.define_output("The CSV file of labels and probabilities. Default: print them.", required=False)
    DEFINE_bool("adapt_scaling", False, "Z-score the input by itself. For a large, mixed batch from a new corpus.")
    flags.define_recipe()
    run_command(main)
