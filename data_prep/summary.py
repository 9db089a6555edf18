"""Counts an extraction's rows, to compare them with a corpus's published counts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from data_prep.utterances import CorpusCounts
from ser_gan.audio.spans import Utterance
from ser_gan.errors import some_of
from ser_gan.names import name_key
from ser_gan.table_files import normalise_label
from ser_gan.tables import THESIS_EMOTIONS


def count_lines(utterances: Sequence[Utterance], published: CorpusCounts) -> Iterator[str]:
    """Yields a table of the rows by class and by session, beside the published counts."""
    classes = Counter(normalise_label(each.label) for each in utterances if each.label)
    rows = [(name, classes[name], published.classes.get(name)) for name in sorted({*classes, *published.classes})]
    if classes and (unlabelled := len(utterances) - classes.total()):
        rows.append(("no label", unlabelled, None))
    if set(THESIS_EMOTIONS) < set(published.classes):
        four = (sum(counts[name] for name in THESIS_EMOTIONS) for counts in (classes, published.classes))
        rows.append(("the thesis's four", next(four), next(four)))
    counted = [each for each in utterances if each.label in THESIS_EMOTIONS] if published.sessions else utterances
    sessions = Counter(each.session for each in counted if each.session)
    scope = ", the thesis's four" if published.sessions else ""
    for name in sorted({*sessions, *published.sessions}):
        rows.append((f"session {name}{scope}", sessions[name], published.sessions.get(name)))
    rows.append(("all", len(utterances), published.total))

    cells = [(*row, "" if row[2] in (None, row[1]) else "differs") for row in rows]
    headers = ("", "rows", "published" if any(row[2] is not None for row in rows) else "", "")
    yield from tabulate(cells, headers, "plain", intfmt=",", disable_numparse=[0]).splitlines()
    if speakers := {name_key(each.speaker): each.speaker for each in utterances if each.speaker}:
        yield f"Speakers: {len(speakers):,} ({some_of(sorted(speakers.values()), 6)})"
