"""Labels recordings or a table with a model.

The model is from `fit`. Where the input has labels, it is scored too:
  ser-gan predict --model=model.npz --input=recordings --output=labels.csv
"""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from absl.flags import DEFINE_bool, DEFINE_float, DEFINE_multi_string, DEFINE_string

from data_prep.cli import column_flags
from data_prep.cli.console import run_command
from data_prep.cli.progress import Progress
from experiments.cli import flags
from ser_gan.audio.spans import check_few_skipped
from ser_gan.errors import InputError, some_of


def main() -> None:
    from data_prep.described_inputs import described_clips
    from experiments.cli import settings
    from experiments.reporting import predictions
    from ser_gan.classifiers.predictor import Predictor
    from ser_gan.jobs.predict import Labeller
    from ser_gan.runtime.outputs import check_not_an_input, claimed_output

    model, inputs, output = flags.required_path("model"), flags.paths("input"), flags.path("output")
    plot = flags.path("plot") or (output and output.with_name(f"{output.stem}.timeline.png"))
    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{plot}: the timeline can be drawn as .png, .pdf or .svg.")
    say, outputs = partial(print, file=sys.stdout if output else sys.stderr), [path for path in (output, plot) if path]

    def guard(files: list[Path]) -> None:
        for path in outputs:
            check_not_an_input(path, files)

    with ExitStack() as claim:
        if output:
            predictions.check_name(output)
        for path in outputs:
            claim.enter_context(claimed_output(path, [model, *inputs], flags.given("overwrite")))
        options = {name: flags.given(name) for name in ("adapt_scaling", "segment_seconds", "weights")}
        features, columns = settings.feature_settings(), column_flags.choices()
        labeller = Labeller(
            Predictor.load(model), str(model), features=features, rename=column_flags.new_names(), **options
        )
        listing = described_clips(inputs, flags.given("pattern"), columns, labeller.predictor.feature_names)
        with Progress("Extracting", "clips") as advance:
            if listing:
                guard(listing.files)
                for line in listing.notes + listing.left_out_lines():
                    say(line, flush=True)
                found = labeller.recordings(listing.utterances, advance)
            else:
                found = labeller.files(inputs, columns, advance, guard)
        for note in found.notes:
            say(note)
        for clip in found.skipped:
            print(f"Skipped {clip}", file=sys.stderr)
        if output:
            predictions.write(output, found.frame)
        else:
            print(predictions.as_text(found.frame), end="")
        for block in predictions.scores_of(found):
            say(block)
        if plot and "start" in found.frame:
            say(predictions.draw_timeline(plot, found))
    if output:
        count = found.frame.unfamiliar.sum()
        marked = f" Marked as unlike the training rows: {count:,}." if count else ""
        print(f"Wrote {output}: {len(found.frame):,} rows.{marked}")
    check_few_skipped(some_of(inputs), len(found.skipped), len(found.frame), str(output or "The output"))


if __name__ == "__main__":
    DEFINE_string("model", None, "A model file from `fit`.", required=True)
    DEFINE_multi_string("input", None, "Audio files and folders, or one manifest or table.", required=True)
    DEFINE_string("pattern", None, "What each path below the folder --input says, as in '{speaker}/{label}-*'.")
    flags.define_output("The labels and probabilities: .csv, .tsv or .parquet. Default: print them.", required=False)
    DEFINE_float(
        "segment_seconds", None, "Label clips of this length. 0 cuts nothing. Default: 4, for files over 30 s."
    )
    DEFINE_string("plot", None, "Where to draw the timeline. Default: beside --output, as NAME.timeline.png.")
    DEFINE_bool("adapt_scaling", False, "Adapt to each speaker's rows, and to a mixed batch from a new corpus.")
    DEFINE_string("weights", None, "Folder with Whisper's model.safetensors, if `extract` was given one.")
    flags.define(*flags.FEATURES)
    column_flags.define()
    run_command(
        main, ("model", "input", "output", "overwrite", "pattern", "rename", "adapt_scaling", "segment_seconds", "plot")
    )
