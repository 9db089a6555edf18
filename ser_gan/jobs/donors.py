"""Finds the donors that an experiment may borrow from, and says what it took."""

from collections.abc import Callable, Sequence

from ser_gan import demo
from ser_gan.errors import InputError, some_of
from ser_gan.tables import Table
from ser_gan.tables.donors import heard_in, with_classes


def bundled_like(target: Table, load: Callable[[str | None], Sequence[Table]], has_chosen_columns: bool) -> list[Table]:
    """Returns the bundled tables that `load` gives for a feature set, if they have the target's features."""
    if not any(target.feature_names):
        return []
    tables = load("whisper-base" if target.feature_names[0].startswith("whisper") else None)
    if set(target.feature_names) < set(tables[0].feature_names) and has_chosen_columns:
        tables = [table.with_features(target.feature_names) for table in tables]
    try:
        return [table.matched_to(target) for table in tables]
    except InputError:
        return []


def usable_donors(
    offered: Sequence[Table], own: Sequence[Table], classes: Sequence[str], notes: list[str], whole: bool = False
) -> tuple[Table, ...]:
    """Returns each donor's rows of the classes, without the speakers who are in the user's `own` tables.

    With `whole`, a donor that shares a speaker is left out, as it must be where the test rows are not known.
    """
    donors, unmatched = [], []
    for donor in offered:
        for table in own:
            if (shared := heard_in(donor, table)).any():
                shared |= whole
                amount = "all" if shared.all() else f"{shared.sum():,}"
                notes.append(f"Not borrowed, as their speakers are in {table.name}: {amount} rows of {donor.name}.")
                donor = donor.take(~shared)
        if kept := with_classes(donor, classes):
            donors.append(kept)
            notes.append(f"Borrowing {', '.join(kept.classes)} from {demo.credit(kept)}: {len(kept):,} rows.")
        unmatched += [label for label in donor.classes if not kept or label not in kept.classes]
    if (lacking := [name for name in classes if all(name not in each.classes for each in donors)]) and unmatched:
        notes.append(
            f"No donor for {some_of(lacking, 12)}. If one means {some_of(sorted(set(unmatched)), 12)}, say so with "
            "--rename."
        )
    elif lacking and donors:
        notes.append(f"No donor for {some_of(lacking, 12)}.")
    return tuple(donors)
