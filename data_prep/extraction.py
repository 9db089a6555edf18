"""The resumable job that turns a corpus into a table on disk."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from data_prep import corpora
from data_prep.corpora.folder import labelled_by_subfolder
from data_prep.journal import BYTES_BESIDE_FEATURES, open_journal
from data_prep.path_pattern import PathPattern
from data_prep.summary import count_lines
from data_prep.utterances import CorpusCounts, Listing
from ser_gan.audio import EXTRACTORS, FeatureSettings
from ser_gan.audio.decoding.clips import duration
from ser_gan.audio.extractors import Extractor
from ser_gan.audio.measuring import Advance, AudioReport, empty_table, measure_files, measure_missing
from ser_gan.audio.spans import Skipped, Utterance
from ser_gan.column_choices import NO_CHOICES, ColumnChoices
from ser_gan.errors import InputError
from ser_gan.runtime.outputs import check_not_an_input, claimed_output
from ser_gan.table_files import check_table_fits, check_table_name, write_table
from ser_gan.table_files.renaming import Renaming
from ser_gan.table_files.row_facts import row_fields
from ser_gan.tables import Table

StageProgress = Callable[[str, str], AbstractContextManager[Advance]]  # takes a stage's name and its unit
_ROWS_PER_WRITE = 512


@dataclass(frozen=True)
class ExtractionSettings:
    """Says what to read, how to measure it and where to write it, as the flags of `extract` do."""

    corpus: str
    input: str | Path
    output: str | Path
    features: FeatureSettings = field(default_factory=FeatureSettings)
    columns: ColumnChoices = NO_CHOICES
    rename: Mapping[str, str] = field(default_factory=dict)
    pattern: str | None = None
    label_by_subfolder: bool = False
    segment_seconds: float | None = None
    workers: int | None = None
    overwrite: bool = False
    copies: int = 0
    seed: int = 0


def table_from_audio(
    paths: Sequence[str | Path], feature_set: str, sample_rate: int, workers: int | None = None
) -> tuple[Table, list[Skipped]]:
    """Returns the features of audio files and of all audio below folders, with each file's path as its id."""
    table, report = measure_files(paths, FeatureSettings(feature_set, sample_rate), workers)
    return table, report.skipped


def extract_corpus(
    settings: ExtractionSettings,
    progress: StageProgress = lambda stage, unit: nullcontext(lambda done, total: None),
    say: Callable[[str], None] = lambda line: None,
) -> tuple[Listing, AudioReport]:
    """Writes the table, reusing what an interrupted call had measured, and returns the listing of its rows.

    Before the long work, `say` gets each line on how the corpus was read.
    """
    output = Path(settings.output)
    check_table_name(output)
    with claimed_output(output, [settings.input], settings.overwrite):
        listing = list_corpus(settings)
        check_not_an_input(output, listing.files)
        counts = count_lines(listing.utterances, listing.published) if settings.pattern else ()
        for line in (*listing.notes, *listing.left_out_lines(), *counts):
            say(line)
        if settings.segment_seconds:
            with progress("Finding lengths", "files") as advance:
                listing = _in_segments(listing, settings.segment_seconds, advance)
        clips = [part for each in listing.utterances for part in each.with_copies(settings.copies, settings.seed)]
        with progress("Extracting", "clips") as advance:
            kept, report = _write(clips, settings, advance)
    return replace(listing, utterances=kept), replace(report, skipped=listing.skipped + report.skipped)


def list_corpus(settings: ExtractionSettings) -> Listing:
    """Returns the corpus's clips, with the labels and speakers that the settings give them."""
    if (settings.label_by_subfolder or settings.pattern) and settings.corpus != "folder":
        raise InputError(f"--{'pattern' if settings.pattern else 'label_by_subfolder'} goes only with --corpus=folder.")
    if settings.label_by_subfolder and settings.pattern:
        raise InputError("--label_by_subfolder does not go with --pattern, in which {label}/ does the same.")
    pattern = PathPattern(settings.pattern) if settings.pattern else None
    listing = corpora.read(settings.corpus, settings.input, settings.columns)
    if pattern:
        listing = pattern.applied_to(listing, settings.input)
    elif settings.label_by_subfolder:
        listing = labelled_by_subfolder(listing, settings.input)
    if not settings.rename:
        return listing
    renamed = Renaming(settings.rename)
    listing.notes += renamed.notes_on(settings.input, {each.label for each in listing.utterances})
    clips = [replace(each, label=renamed(each.label)) for each in listing.utterances]
    return replace(listing, utterances=clips, published=CorpusCounts(listing.published.total))


def _in_segments(listing: Listing, seconds: float, advance: Advance) -> Listing:
    lengths = dict.fromkeys((each.file for each in listing.utterances), 0.0)
    advance(0, len(lengths))
    for done, file in enumerate(lengths, 1):
        lengths[file] = duration(file)
        advance(done, len(lengths))
    segments = [part for each in listing.utterances for part in each.segments(seconds, lengths[each.file])]
    return replace(listing, utterances=segments, published=CorpusCounts())


def _write(
    utterances: list[Utterance], settings: ExtractionSettings, advance: Advance
) -> tuple[list[Utterance], AudioReport]:
    output, extractor = Path(settings.output), EXTRACTORS[settings.features.feature_set](settings.features)
    count, width = len(utterances), len(extractor.feature_names)
    _described(output, utterances, extractor)  # refuses a bad id or label before the long work
    with open_journal(output, utterances, extractor) as (journal, folder):
        missing = sum(at not in journal for at in range(count))
        check_table_fits(output, count, width, missing * (4 * width + BYTES_BESIDE_FEATURES))
        places, report = measure_missing(str(output), utterances, extractor, journal, settings.workers, advance)
        kept = [utterances[at] for at in places]
        table = replace(_described(output, kept, extractor), corpus=settings.corpus)
        parts = (
            replace(table.take(rows), features=np.stack([journal[places[row]].features for row in rows]))
            for rows in np.split(np.arange(len(kept)), range(_ROWS_PER_WRITE, len(kept), _ROWS_PER_WRITE))
        )
        # Written beside the journal, so that a kill leaves nothing that the next run will not remove.
        write_table(finished := folder / f"table{output.suffix}", parts)
        finished.replace(output)
    return kept, report


def _described(output: Path, utterances: list[Utterance], extractor: Extractor) -> Table:
    """Returns the table of these utterances, with all but its feature values."""
    roles = ("label", "speaker", "session", "fold", "original_label")
    cells = {role: [getattr(each, role) for each in utterances] for role in roles}
    cells["copy_of"] = [each.copy.of if each.copy else "" for each in utterances]
    return replace(empty_table(str(output), utterances, extractor), **row_fields(output, cells))
