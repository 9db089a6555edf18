"""From utterances to a table: in memory for a few files, or resumably on disk for a corpus."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from data_prep.cli.console import Progress
from data_prep.features import Extractor, open_extractor
from data_prep.finding import list_audio
from data_prep.journal import Journal, key_of
from data_prep.measurement import Measurement
from data_prep.recipe import Recipe
from data_prep.utterances import Flaws, Skipped, Utterance
from data_prep.workers import measure_all
from ser_gan.errors import InputError, some_of
from ser_gan.runtime.files import check_room
from ser_gan.runtime.locks import locked
from ser_gan.table_files import bytes_per_value, write_table
from ser_gan.table_files.limits import check_limits
from ser_gan.table_files.row_facts import row_fields, text_array
from ser_gan.tables import Table

_ROWS_PER_BATCH = 512


@dataclass(frozen=True)
class Extraction:
    """What became of the utterances."""

    kept: list[Utterance]
    skipped: list[Skipped]
    identical: list[list[str]]  # groups of ids with the same audio
    flaws: dict[str, Flaws]  # by id, for the kept clips that have any


def table_from_audio(
    paths: Sequence[str | Path], feature_set: str, sample_rate: int, workers: int | None = None
) -> tuple[Table, list[Skipped]]:
    """Returns the features of audio files and of all audio below folders, with each file's path as its id."""
    table, result = extract_to_table(
        list_audio(paths).utterances, Recipe(feature_set, sample_rate), some_of(paths), workers
    )
    return table, result.skipped


def extract_to_table(
    utterances: Sequence[Utterance], recipe: Recipe, name: str, workers: int | None = None
) -> tuple[Table, Extraction]:
    """Measures the utterances in memory. `name` is the table's, for messages."""
    rows: dict[int, Measurement] = {}
    with open_extractor(recipe) as extractor:
        skipped = _measure(extractor, utterances, range(len(utterances)), workers, rows.__setitem__)
        kept = sorted(rows)
        result = _outcome(name, ((utterances[at], rows[at]) for at in kept), skipped)
        table = _described(Path(name), extractor, result.kept)
    return replace(table, features=np.stack([rows[at].features for at in kept])), result


def extract_to_file(
    utterances: Sequence[Utterance], recipe: Recipe, corpus: str, output: str | Path, workers: int | None = None
) -> Extraction:
    """Writes the table, reusing whatever an interrupted call with the same output had measured."""
    output = Path(output)
    with _work_folder(output) as folder, open_extractor(recipe, folder) as extractor:
        width = len(extractor.feature_names())
        check_limits(output, len(utterances), width)
        _described(output, extractor, utterances)  # refuses a bad id or label before the long work
        keys = [key_of(utterance) for utterance in utterances]
        with Journal(folder, recipe, width) as journal:
            to_do = [at for at, key in enumerate(keys) if key not in journal]
            check_room(output, len(to_do) * journal.record_bytes + len(keys) * width * bytes_per_value(output))
            skipped = _measure(
                extractor, utterances, to_do, workers, lambda at, row: journal.__setitem__(keys[at], row)
            )
            kept = [at for at, key in enumerate(keys) if key in journal]
            result = _outcome(str(output), ((utterances[at], journal[keys[at]]) for at in kept), skipped)
            table = replace(_described(output, extractor, result.kept), corpus=corpus)
            # Written inside the work folder, so that a kill leaves nothing that the next run will not remove.
            finished = folder / f"table{output.suffix}"
            write_table(finished, _batches(table, [keys[at] for at in kept], journal))
        finished.replace(output)
    return result


def _measure(
    extractor: Extractor,
    utterances: Sequence[Utterance],
    to_do: Sequence[int],
    workers: int | None,
    keep: Callable[[int, Measurement], None],
) -> list[Skipped]:
    # In this order a reader passes through each file once, however its spans are listed.
    file_numbers = {file: number for number, file in enumerate(dict.fromkeys(each.file for each in utterances))}
    to_do = sorted(to_do, key=lambda at: (file_numbers[utterances[at].file], utterances[at].start or 0))
    skipped = {}
    with (
        Progress("Extracting", len(utterances), "clips") as progress,
        closing(measure_all(extractor, [utterances[at] for at in to_do], workers)) as outcomes,
    ):
        if reused := len(utterances) - len(to_do):
            progress.say(f"Going on from an earlier run: {reused:,} of {len(utterances):,} clips are done.")
            progress.skip(reused)
        for at, outcome in zip(to_do, outcomes, strict=True):
            if isinstance(outcome, Skipped):
                skipped[at] = outcome
            else:
                keep(at, outcome)
            progress.advance()
    return [skipped[at] for at in sorted(skipped)]


def _outcome(name: str, measured: Iterable[tuple[Utterance, Measurement]], skipped: list[Skipped]) -> Extraction:
    kept, flaws, ids_by_audio = [], {}, defaultdict(list)
    for utterance, measurement in measured:
        kept.append(utterance)
        ids_by_audio[measurement.audio_digest].append(utterance.id)
        if any(measurement.flaws):
            flaws[utterance.id] = measurement.flaws
    if not kept:
        raise InputError(f"{name}: no clip gave features. {some_of(skipped)}.")
    return Extraction(kept, skipped, [ids for ids in ids_by_audio.values() if len(ids) > 1], flaws)


def _described(path: Path, extractor: Extractor, utterances: Sequence[Utterance]) -> Table:
    """The table of these utterances, all but its feature values."""
    roles = ("label", "speaker", "session", "original_label")
    return Table(
        name=str(path),
        ids=text_array(path, "id", [utterance.id for utterance in utterances]),
        features=np.empty((len(utterances), 0), np.float32),
        feature_names=extractor.feature_names(),
        feature_set=extractor.recipe.feature_set,
        sample_rate=extractor.recipe.sample_rate,
        **row_fields(path, {role: [getattr(utterance, role) for utterance in utterances] for role in roles}),
    )


def _batches(table: Table, keys: list[bytes], journal: Journal) -> Iterator[Table]:
    for first in range(0, len(keys), _ROWS_PER_BATCH):
        rows = np.arange(first, min(first + _ROWS_PER_BATCH, len(keys)))
        yield replace(table.take(rows), features=np.stack([journal[keys[row]].features for row in rows]))


@contextmanager
def _work_folder(output: Path) -> Iterator[Path]:
    """A locked folder beside the output. It stays after a failure, if it holds any measurement."""
    folder = output.with_name(f".{output.name}.unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "lock", wait=False):
        finished = False
        try:
            yield folder
            finished = True
        except OSError as error:
            if error.errno and (error.filename is None or Path(error.filename).parent == folder):
                error.filename = str(output)
            raise
        finally:
            if finished or not any(journal.stat().st_size for journal in folder.glob("*.journal")):
                shutil.rmtree(folder, ignore_errors=True)
