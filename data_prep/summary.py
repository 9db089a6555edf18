"""What an extraction prints."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from data_prep.utterances import Flaws, Listing, Published, Utterance
from ser_gan.errors import some_of
from ser_gan.names import name_key
from ser_gan.table_files import normalise_label
from ser_gan.tables import THESIS_EMOTIONS

_FLAW_WORDS = {
    "clipped_samples": "Clipped {:,} samples beyond full scale",
    "gaps": "Read past {:,} damaged or missing stretches",
    "other_tracks": "Left out {:,} further audio tracks",
}


def left_out_lines(listing: Listing) -> Iterator[str]:
    """Yields one line for each reason that files or lines were passed over."""
    for reason, names in listing.left_out.items():
        yield f"Left out {len(names):,} ({reason}): {some_of(names)}"


def flaw_lines(flaws: Mapping[str, Flaws]) -> Iterator[str]:
    """Yields one line for each kind of flaw, with its count and the clips that have the most."""
    for kind, words in _FLAW_WORDS.items():
        if counts := +Counter({name: getattr(each, kind) for name, each in flaws.items()}):
            worst = some_of(name for name, _ in counts.most_common())
            yield f"{words.format(counts.total())}, in {len(counts):,} of the clips: {worst}"


def count_lines(utterances: Sequence[Utterance], published: Published) -> Iterator[str]:
    """Rows by class and by session, beside the published counts."""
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

    width = max(len(name) for name, _, _ in rows)
    any_published = any(expected is not None for _, _, expected in rows)
    yield f"{'':{width}}  {'rows':>9}" + ("  published" if any_published else "")
    for name, count, expected in rows:
        beside = "" if expected is None else f"  {expected:9,}" + ("" if count == expected else "  differs")
        yield f"{name:{width}}  {count:9,}{beside}"
    if speakers := {name_key(each.speaker) for each in utterances} - {""}:
        yield f"Speakers: {len(speakers):,}"
