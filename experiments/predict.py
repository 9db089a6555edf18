"""Labels audio files, folders of audio or a table with a model from `fit`.

python -m experiments.predict --model=model.npz --input=recordings --output=labels.csv
"""

import sys
from contextlib import ExitStack
from functools import partial

from absl.flags import DEFINE_bool, DEFINE_multi_string, DEFINE_string

from data_prep.cli import column_flags
from data_prep.cli.console import Progress, run_command
from experiments.cli import flags
from ser_gan.audio.spans import check_few_skipped
from ser_gan.errors import some_of


def main() -> None:
    from experiments.cli import settings
    from experiments.reporting import predictions
    from ser_gan.jobs.predict import label_files
    from ser_gan.runtime.outputs import check_not_an_input, claimed_output

    model, inputs, output = flags.required_path("model"), flags.paths("input"), flags.path("output")
    with ExitStack() as claim:
        if output:
            predictions.check_name(output)
            claim.enter_context(claimed_output(output, [model, *inputs], flags.given("overwrite")))
        options = (
            flags.given("adapt_scaling"),
            settings.feature_settings(),
            column_flags.choices(),
            flags.path("weights"),
        )
        with Progress("Extracting", "clips") as advance:
            guard = partial(check_not_an_input, output) if output else lambda files: None
            labelled = label_files(model, inputs, *options, advance, guard)
        frame = labelled.frame
        for note in labelled.notes:
            print(note, file=sys.stdout if output else sys.stderr)
        for clip in labelled.skipped:
            print(f"Skipped {clip}", file=sys.stderr)
        if output:
            predictions.write(output, frame)
            marked = f" {count:,} are marked as unlike the training rows." if (count := frame.unfamiliar.sum()) else ""
            print(f"Wrote {output}: {len(frame):,} rows.{marked}")
        else:
            print(predictions.as_text(frame), end="")
    check_few_skipped(some_of(inputs), len(labelled.skipped), len(frame), str(output or "The output"))


if __name__ == "__main__":
    DEFINE_string("model", None, "A model file from `fit`.", required=True)
    DEFINE_multi_string("input", None, "Audio files and folders, or one table.", required=True)
    flags.define_output("The labels and probabilities: .csv, .tsv or .parquet. Default: print them.", required=False)
    DEFINE_bool("adapt_scaling", False, "Z-score a mixed batch by itself, as far as it is from a new corpus.")
    DEFINE_string("weights", None, "Folder with Whisper's model.safetensors, if `extract` was given one.")
    flags.define(*flags.FEATURES)
    column_flags.define()
    run_command(main)
