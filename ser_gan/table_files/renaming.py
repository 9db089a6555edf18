"""Maps and merges labels, as `--rename` asks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ser_gan.errors import InputError, some_of
from ser_gan.table_files.cells import normalise_label
from ser_gan.tables import Table


class Renaming:
    """Gives each label its new name once, so two labels can swap. An empty new name takes the label away."""

    def __init__(self, new_names: Mapping[str, str]) -> None:
        self._new_names = {normalise_label(old): normalise_label(new) for old, new in new_names.items()}

    def __call__(self, label: str) -> str:
        return self._new_names.get(normalise_label(label), label)

    def applied_to(self, table: Table) -> Table:
        """Returns the table with its labels renamed."""
        if table.labels is None or not self._new_names:
            return table
        labels, members = np.unique(table.labels, return_inverse=True)
        return replace(table, labels=np.array([self(label) for label in labels.tolist()])[members])

    def notes_on(self, name: object, labels: Iterable[str]) -> list[str]:
        """Names the old labels that do not occur, and refuses a renaming of which none does."""
        known = {normalise_label(label) for label in labels} - {""}
        if not (absent := sorted(self._new_names.keys() - known)):
            return []
        found = f"Its labels are {some_of(sorted(known), 12)}." if known else "It has no labels."
        if len(absent) == len(self._new_names):
            raise InputError(f"{name}: --rename names {some_of(absent)}, which no row has. {found}")
        return [f"--rename names {some_of(absent)}, which no row has."]
