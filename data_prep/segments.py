"""Cuts long recordings into clips of a fixed length."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from data_prep.audio import duration
from data_prep.cli.console import Progress
from data_prep.utterances import Utterance
from ser_gan.table_files.row_facts import segment_id


def cut_into_segments(utterances: Sequence[Utterance], seconds: float) -> Iterator[Utterance]:
    """A remainder of less than half a segment joins the last one, so no audio is lost."""
    durations = dict.fromkeys((utterance.file for utterance in utterances), 0.0)
    with Progress("Finding lengths", len(durations), "files") as progress:
        for file in durations:
            durations[file] = duration(file)  # an unreadable file stays whole, to be skipped with its reason
            progress.advance()
    for utterance in utterances:
        end = min(durations[utterance.file], math.inf if utterance.end is None else utterance.end)
        start = utterance.start or 0
        count = math.floor((end - start) / seconds + 0.5)
        if count <= 1:
            yield utterance
            continue
        for number in range(count):
            first = start + number * seconds
            last = end if number == count - 1 else first + seconds
            yield replace(utterance, id=segment_id(utterance.id, first), start=first, end=last)
