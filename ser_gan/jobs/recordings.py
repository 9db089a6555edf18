"""Measures recordings for a saved model: each whole, or over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ser_gan.audio import EXTRACTORS, FeatureSettings
from ser_gan.audio.batches import Row
from ser_gan.audio.measuring import Advance, AudioReport, empty_table, measure_missing
from ser_gan.audio.spans import SILENT, Span
from ser_gan.errors import InputError, some_of
from ser_gan.tables import Table

LONGEST_WHOLE_SECONDS, SEGMENT_SECONDS = 30, 4  # the corpora's utterances last about as long as a segment


@dataclass(frozen=True)
class Recordings:
    """Holds the parts of some recordings that could be read, in order. A recording that was not cut is one part."""

    owners: np.ndarray  # the position of each part's recording
    times: np.ndarray | None  # each part's start and end in seconds, where any recording was cut
    has_speech: np.ndarray
    table: Table  # a row for each part that has speech
    report: AudioReport


def measure_recordings(
    spans: Sequence[Span],
    features: FeatureSettings,
    segment_seconds: float | None = None,
    advance: Advance = lambda done, total: None,
) -> Recordings:
    """Cuts each span into segments of that length. None cuts only those of over 30 s, and 0 none."""
    from ser_gan.audio.decoding.clips import duration

    if segment_seconds and not 0.5 <= segment_seconds <= 400:
        raise InputError(f"segment_seconds must be from 0.5 to 400, or 0 to cut nothing, not {segment_seconds:g}.")
    extractor, name = EXTRACTORS[features.feature_set](features), some_of(span.id for span in spans)
    lengths = {} if segment_seconds == 0 else {file: duration(file) for file in {span.file for span in spans}}
    parts: list[Span] = []
    owners, times = [], []
    for owner, span in enumerate(spans):
        end = min(lengths.get(span.file, np.inf), span.end or np.inf)
        is_long = segment_seconds is None and end - (span.start or 0) > LONGEST_WHOLE_SECONDS
        seconds = SEGMENT_SECONDS if is_long else segment_seconds
        for part in span.segments(seconds, end) if seconds else [span]:
            parts.append(part)
            owners.append(owner)
            times.append((part.start or 0, min(end, part.end or end)))

    rows: dict[int, Row] = {}
    kept, report = measure_missing(name, parts, extractor, rows, None, advance, allow_silence=True)
    is_cut, failed = np.bincount(owners)[owners] > 1, (at for at in range(len(parts)) if at not in rows)
    skipped = dict(zip(failed, report.skipped, strict=True))
    # In a timeline silence is an answer, and no failure.
    skipped = {at: clip for at, clip in skipped.items() if not (is_cut[at] and clip.reason == SILENT)}
    read = [at for at in range(len(parts)) if at not in skipped]
    spoken = [at for at in kept if not rows[at].flaws.no_speech]
    measured = np.array([rows[at].features for at in spoken], np.float32).reshape(-1, len(extractor.feature_names))
    return Recordings(
        np.array(owners)[read],
        np.array(times, float)[read] if segment_seconds or is_cut.any() else None,
        np.isin(read, spoken),
        replace(empty_table(name, parts, extractor).take(np.array(spoken, int)), features=measured),
        replace(report, skipped=list(skipped.values())),
    )
