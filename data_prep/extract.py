"""Turns a corpus, a folder of recordings or a manifest into a table of features.

python -m data_prep.extract --corpus=NAME --input=PATH --output=TABLE.parquet
"""

from pathlib import Path

from absl import flags

from data_prep import corpora
from data_prep.cli import column_flags
from data_prep.cli.console import run_command
from data_prep.recipe import FEATURE_SETS, Recipe
from data_prep.utterances import Published, check_few_skipped
from ser_gan.errors import InputError

CORPUS = flags.DEFINE_enum("corpus", None, corpora.NAMES, "The reader.", required=True, case_sensitive=False)
INPUT = flags.DEFINE_string("input", None, "The corpus's folder, or the manifest.", required=True)
OUTPUT = flags.DEFINE_string("output", None, "The table: .parquet, .csv, .tsv or .arff.", required=True)
OVERWRITE = flags.DEFINE_bool("overwrite", False, "Replace an existing output.")
FEATURE_SET = flags.DEFINE_string("feature_set", Recipe.feature_set, f"One of {', '.join(FEATURE_SETS)}.")
SAMPLE_RATE = flags.DEFINE_integer("sample_rate", Recipe.sample_rate, "Audio is resampled to this rate, in Hz.")
LABEL_BY_SUBFOLDER = flags.DEFINE_bool(
    "label_by_subfolder", False, "With --corpus=folder: a file's label is its top subfolder's name."
)
SEGMENT_SECONDS = flags.DEFINE_float(
    "segment_seconds", None, "Cut recordings into clips of about this length, from 0.5 to 400."
)
WORKERS = flags.DEFINE_integer("workers", None, "Processes. The default is one for each core.", lower_bound=1)
column_flags.define()

flags.register_validator(
    SEGMENT_SECONDS, lambda seconds: seconds is None or 0.5 <= seconds <= 400, "must be from 0.5 to 400"
)


def main() -> None:
    from ser_gan.runtime.outputs import claimed_output
    from ser_gan.table_files import check_table_name

    source, output = Path(INPUT.value).expanduser(), Path(OUTPUT.value).expanduser()
    recipe = Recipe(FEATURE_SET.value, SAMPLE_RATE.value)
    check_table_name(output)
    with claimed_output(output, [source], OVERWRITE.value):
        _extract(source, recipe, output)


def _extract(source: Path, recipe: Recipe, output: Path) -> None:
    from data_prep.corpora import folder
    from data_prep.extraction import extract_to_file
    from data_prep.segments import cut_into_segments
    from data_prep.summary import count_lines, flaw_lines, left_out_lines
    from ser_gan.runtime.outputs import check_not_an_input

    if LABEL_BY_SUBFOLDER.value and CORPUS.value != "folder":
        raise InputError("--label_by_subfolder goes only with --corpus=folder.")
    notes: list[str] = []
    listing = corpora.read(CORPUS.value, source, column_flags.choices(), notes)
    if LABEL_BY_SUBFOLDER.value:
        listing = folder.labelled_by_subfolder(listing, source)
    check_not_an_input(output, listing.files)
    for line in (*notes, *left_out_lines(listing)):
        print(line)
    if SEGMENT_SECONDS.value:
        listing.utterances = list(cut_into_segments(listing.utterances, SEGMENT_SECONDS.value))
        listing.published = Published()

    result = extract_to_file(listing.utterances, recipe, CORPUS.value, output, WORKERS.value)

    skipped = listing.skipped + result.skipped
    for clip in skipped:
        print(f"Skipped {clip}")
    for ids in result.identical:
        print(f"Identical audio, all kept: {', '.join(ids)}")
    print(*flaw_lines(result.flaws), *count_lines(result.kept, listing.published), sep="\n")
    print(
        f"Wrote {output}: {len(result.kept):,} rows of {recipe.feature_set} at {recipe.sample_rate:,} Hz. "
        f"Skipped {len(skipped):,}."
    )
    check_few_skipped(str(source), len(skipped), len(result.kept), str(output))


if __name__ == "__main__":
    run_command(main)
