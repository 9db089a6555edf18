"""Measures recordings, and writes a table of features.

For files such as recordings/anna/angry-07.wav:
  ser-gan extract --corpus=folder --input=recordings \\
      --pattern='{speaker}/{label}-*' --feature_set=whisper-base \\
      --output=labelled.parquet
"""

import os
from functools import partial
from pathlib import Path
from typing import Any

from absl import flags

from data_prep import corpora
from data_prep.cli import column_flags
from data_prep.cli.console import run_command
from data_prep.cli.progress import Progress
from ser_gan.audio import EXTRACTORS, FeatureSettings
from ser_gan.audio.spans import check_few_skipped

CORPUS = flags.DEFINE_enum("corpus", None, corpora.NAMES, "The reader.", required=True, case_sensitive=False)
INPUT = flags.DEFINE_string("input", None, "The corpus's folder, or the manifest.", required=True)
OUTPUT = flags.DEFINE_string("output", None, "The table: .parquet, .csv, .tsv or .arff.", required=True)
OVERWRITE = flags.DEFINE_bool("overwrite", False, "Replace an existing output.")
FEATURE_SET = flags.DEFINE_string("feature_set", FeatureSettings.feature_set, f"One of {', '.join(EXTRACTORS)}.")
SAMPLE_RATE = flags.DEFINE_integer("sample_rate", FeatureSettings.sample_rate, "Audio is resampled to this, in Hz.")
WEIGHTS = flags.DEFINE_string("weights", None, "Folder with Whisper's model.safetensors. Default: download it once.")
PATTERN = flags.DEFINE_string(
    "pattern", None, "With --corpus=folder: what each path below --input says, as in '{speaker}/{label}-*'."
)
LABEL_BY_SUBFOLDER = flags.DEFINE_bool(
    "label_by_subfolder", False, "With --corpus=folder: a file's label is its top subfolder's name."
)
SEGMENT_SECONDS = flags.DEFINE_float(
    "segment_seconds", None, "Cut recordings into clips of about this length, from 0.5 to 400."
)
COPIES = flags.DEFINE_integer(
    "copies", 0, "Also measure this many copies of each clip, as if recorded elsewhere. Try 2.", 0, 20
)
SEED = flags.DEFINE_integer("seed", 0, "Seed of the copies' rooms, microphones, noise and pauses.")
WORKERS = flags.DEFINE_integer("workers", None, "Processes. The default is one for each core.", lower_bound=1)
column_flags.define()

flags.register_validator(
    SEGMENT_SECONDS, lambda seconds: seconds is None or 0.5 <= seconds <= 400, "must be from 0.5 to 400"
)


def main() -> None:
    """Writes the table that the flags describe, and prints what became of the clips."""
    from data_prep.extraction import ExtractionSettings, extract_corpus
    from data_prep.summary import count_lines

    source, output = Path(INPUT.value).expanduser(), Path(OUTPUT.value).expanduser()
    features = FeatureSettings(FEATURE_SET.value, SAMPLE_RATE.value, WEIGHTS.value)
    holders: tuple[flags.FlagHolder, ...] = (
        PATTERN,
        LABEL_BY_SUBFOLDER,
        SEGMENT_SECONDS,
        WORKERS,
        OVERWRITE,
        COPIES,
        SEED,
    )
    options: dict[str, Any] = {flag.name: flag.value for flag in holders} | {"rename": column_flags.new_names()}
    settings = ExtractionSettings(CORPUS.value, source, output, features, column_flags.choices(), **options)
    if settings.workers == 1:  # it then works in this process, where TensorFlow would take every core
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    listing, report = extract_corpus(settings, Progress, partial(print, flush=True))

    for clip in report.skipped:
        print(f"Skipped {clip}")
    for ids in report.identical:
        print(f"Identical audio, all kept: {', '.join(ids)}")
    is_counted = settings.pattern and not settings.segment_seconds and not report.skipped  # before the work
    clips = [each for each in listing.utterances if not each.copy]
    for line in (*report.lines, *(() if is_counted else count_lines(clips, listing.published))):
        print(line)
    kept, skipped = len(clips), len(report.skipped)
    copies = f", and {len(listing.utterances) - kept:,} of perturbed copies" * bool(settings.copies)
    measured = f"{features.feature_set} at {features.sample_rate:,} Hz"
    print(f"Wrote {output}: {kept:,} rows of {measured}{copies}. Skipped {skipped:,}.")
    check_few_skipped(str(source), skipped, kept, str(output))


if __name__ == "__main__":
    run_command(
        main,
        (
            "corpus",
            "input",
            "output",
            "overwrite",
            "feature_set",
            "pattern",
            "rename",
            "copies",
            "segment_seconds",
            "workers",
        ),
    )
