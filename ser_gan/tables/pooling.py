"""Several labelled corpora as one target, each scaled by itself (the thesis's chapter 6)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ser_gan.tables import ROW_FIELDS, Table, leaks
from ser_gan.tables.overlap import recorded_alike
from ser_gan.tables.scaling import Scaler, moments


def pooled(tables: Sequence[Table]) -> Table:
    """One table with the rows of all. A speaker or session that occurs in two tables, in any spelling, is one."""
    first = tables[0]
    if len(tables) == 1:
        return first
    tables = [table.matched_to(first) for table in tables]
    columns = {field: [getattr(table, field) for table in tables] for field in ("features", *ROW_FIELDS.values())}
    columns["synthetic"] = [table.is_made for table in tables]
    columns["copy_of"] = [np.full(len(table), "") if table.copy_of is None else table.copy_of for table in tables]
    columns["speakers"] = [table.speaker_names for table in tables]
    joined: dict[str, Any] = {
        field: None if any(part is None for part in parts) else np.concatenate(parts)
        for field, parts in columns.items()
    }
    for field in ("speakers", "sessions"):
        if (names := joined[field]) is not None:
            _, first_rows, members = np.unique(leaks.name_keys(names), return_index=True, return_inverse=True)
            joined[field] = names[first_rows][members]
    origins = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    return replace(first, **joined, name=" + ".join(table.name for table in tables), origins=origins, corpus=None)


def on_one_scale(table: Table, train: Table) -> Table:
    """Moves each pooled corpus to the first one's mean and spread, going by the training rows alone."""
    if table.origins is None or train.origins is None:
        return table
    common = Scaler.fit(train.features[train.origins == train.origins[0]])
    common = Scaler(common.offset, np.where(common.spread > 0, common.spread, 1))
    features = np.empty_like(table.features)
    for origin in np.unique(table.origins):
        rows = table.origins == origin
        known = train.features[train.origins == origin] if origin in train.origins else table.features[rows]
        features[rows] = common.unscale(Scaler.fit(known).scale(table.features[rows]))
    return replace(table, features=features, origins=None)


def distinct_corpora(table: Table) -> np.ndarray:
    """The number of each row's corpus, where pooled tables that were recorded alike count as one."""
    numbers, known = np.zeros(len(table), np.int32), list[np.ndarray]()
    for origin in () if table.origins is None else np.unique(table.origins):
        rows = table.origins == origin
        mine = moments(table.features, rows)
        numbers[rows] = next((n for n, theirs in enumerate(known) if recorded_alike(mine, theirs)), len(known))
        if numbers.max() == len(known):
            known.append(mine)
    return numbers
