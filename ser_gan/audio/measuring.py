"""Measures audio into a table, and reports what was skipped or lost on the way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ser_gan.audio import EXTRACTORS, FeatureSettings
from ser_gan.audio.batches import Row, measure_in_batches
from ser_gan.audio.extractors import Extractor
from ser_gan.audio.finding import FileSearch, printable
from ser_gan.audio.spans import SILENT, Flaws, Skipped, Span
from ser_gan.errors import InputError, some_of
from ser_gan.table_files.row_facts import text_array
from ser_gan.tables import Table

Advance = Callable[[int, int], None]  # is told how many are done, and of how many: at the start and after each
_FLAW_WORDS = {
    "clipped_samples": "Clipped {:,} samples beyond full scale",
    "gaps": "Read past {:,} damaged or missing stretches",
    "other_tracks": "Left out {:,} further audio tracks",
    "no_speech": "Heard no speech",
}


@dataclass(frozen=True)
class AudioReport:
    """Says what did not reach the table as it was recorded."""

    skipped: list[Skipped]
    lines: list[str]  # short sentences on the files that were left out, and on the flaws of the clips that were kept
    identical: list[list[str]]  # groups of ids with the same audio


def measure_files(
    paths: Sequence[str | Path],
    settings: FeatureSettings,
    workers: int | None = None,
    advance: Advance = lambda done, total: None,
    before_measuring: Callable[[list[Path]], None] = lambda files: None,
) -> tuple[Table, AudioReport]:
    """Measures audio files and all audio below folders in memory, with each file's path as its id.

    `workers=None` uses every core. `before_measuring` gets the files that were found, before any is opened.
    """
    search, name = FileSearch(), some_of(paths)
    files = list(dict.fromkeys(file for path in paths for file in search.audio_files(path)))
    before_measuring(files)
    spans = [Span(printable(str(file)), file) for file in files]
    extractor = EXTRACTORS[settings.feature_set](settings)
    rows: dict[int, Row] = {}
    kept, report = measure_missing(name, spans, extractor, rows, workers, advance)
    table = empty_table(name, [spans[at] for at in kept], extractor)
    features = np.stack([rows[at].features for at in kept])
    return replace(table, features=features), replace(report, lines=search.left_out_lines() + report.lines)


def measure_missing(
    name: str,
    spans: Sequence[Span],
    extractor: Extractor,
    rows: Any,
    workers: int | None,
    advance: Advance,
    allow_silence: bool = False,
) -> tuple[list[int], AudioReport]:
    """Fills `rows`, a dict or a journal of each span's `Row` by its position. Returns the positions that have one."""
    to_do = [at for at in range(len(spans)) if at not in rows]
    advance(reused := len(spans) - len(to_do), len(spans))
    reasons = {}
    with closing(measure_in_batches(spans, to_do, extractor, workers)) as outcomes:
        for done, (at, outcome) in enumerate(outcomes, reused + 1):
            if isinstance(outcome, Row):
                rows[at] = outcome
            else:
                reasons[at] = str(outcome)
            advance(done, len(spans))
    failed = {spans[at].id for at in reasons}
    orphans = {at for at, span in enumerate(spans) if span.copy and span.copy.of in failed}
    skipped = [Skipped(str(spans[at]), reasons[at]) for at in sorted(reasons.keys() - orphans)]
    kept = [at for at in range(len(spans)) if at not in reasons and at not in orphans]
    if not kept and not (allow_silence and set(reasons.values()) == {SILENT}):
        raise InputError(f"{name}: no clip gave features. {some_of(skipped)}.")
    flaws, ids_by_audio = {}, defaultdict(list)
    for at in (at for at in kept if not spans[at].copy):
        _, digest, flaws[spans[at].id] = rows[at]
        ids_by_audio[digest].append(spans[at].id)
    return kept, AudioReport(skipped, list(_flaw_lines(flaws)), [ids for ids in ids_by_audio.values() if len(ids) > 1])


def empty_table(name: str, spans: Sequence[Span], extractor: Extractor) -> Table:
    """Returns the table of these spans, with all but its feature values."""
    return Table(
        name=name,
        ids=text_array(Path(name), "id", [span.id for span in spans]),
        features=np.empty((len(spans), 0), np.float32),
        feature_names=extractor.feature_names,
        feature_set=extractor.settings.feature_set,
        sample_rate=extractor.settings.sample_rate,
    )


def _flaw_lines(flaws: dict[str, Flaws]) -> Iterator[str]:
    """Yields one line for each kind of flaw, with its count and the clips that have the most."""
    for kind, words in _FLAW_WORDS.items():
        if counts := +Counter({name: getattr(each, kind) for name, each in flaws.items()}):
            worst = some_of(name for name, _ in counts.most_common())
            yield f"{words.format(counts.total())}, in {len(counts):,} of the clips: {worst}"
