"""Tells whether a manifest's times are spans of its files, or the places in a longer recording that they came from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ser_gan.audio.decoding.clips import duration
from ser_gan.audio.spans import Utterance
from ser_gan.errors import InputError

_SLACK_SECONDS = 0.25  # clips are cut at video frames, and codecs pad them
_FILES_TO_MEASURE = 20
_SECONDS_TO_MEASURE = 3600  # a length is found by decoding, and files this long are not clips


def are_cut_already(manifest: Path, utterances: Sequence[Utterance], time_columns: Sequence[str]) -> bool:
    """Returns whether each file is the clip that its times describe. Refuses times that fit neither reading."""
    starts = defaultdict(set)
    for utterance in utterances:
        starts[utterance.file].add(utterance.start)
    # From a start near 0, both readings give the same audio.
    telling = [each for each in utterances if (each.start or 0) > _SLACK_SECONDS]
    sample = telling[:: len(telling) // _FILES_TO_MEASURE + 1]
    lengths: dict[Utterance, float] = {}
    for each in sample:
        if len(starts[each.file]) == 1 and sum(lengths.values()) < _SECONDS_TO_MEASURE:
            lengths[each] = duration(each.file)
    fits = {each: _fit(each, seconds) for each, seconds in lengths.items() if seconds}
    counts = Counter([*fits.values(), *("inside" for each in sample if len(starts[each.file]) > 1)])
    whole = counts["whole"] + counts["whole, past the end"]
    if 2 * whole > counts.total() and not counts["inside"] and len(starts) == len(utterances):
        return True
    # Spans may overrun their files, and a few of those will be as long as the file by chance.
    if counts["whole, past the end"] or 3 * whole > counts.total() or 2 * counts["past the end"] > counts.total():
        odd = next(each for each, fit in fits.items() if fit not in ("inside", "overruns"))
        raise InputError(
            f"{manifest}: cannot tell whether its times are spans of the files. {odd.file.name} lasts "
            f"{lengths[odd]:.2f} s, but its row starts at {odd.start:g} s and does not fit in it. Correct the "
            f"times, or take each file whole with --ignore_columns='{','.join(time_columns)}'."
        )
    return False


def _fit(utterance: Utterance, seconds: float) -> str:
    start, end = utterance.start or 0, utterance.end
    if start < seconds and (end is None or end <= seconds + _SLACK_SECONDS):
        return "inside"
    if end is not None and abs(end - start - seconds) <= _SLACK_SECONDS:
        return "whole" if start < seconds else "whole, past the end"
    return "overruns" if start < seconds else "past the end"
