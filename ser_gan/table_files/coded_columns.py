"""Tells by their values which columns only repeat the label, the speaker, the session or the row number."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ser_gan.table_files.choosing import plain_name
from ser_gan.table_files.feature_names import OPENSMILE_FEATURE
from ser_gan.tables import Table

_ROWS_TO_JUDGE_A_COUNTER = 20  # with fewer, a real feature could count the rows by chance
_LEAST_ODDS = 20
_SAMPLE_ROWS = 100
_OF_A_CLASS = "(?:label|labels|emotion|emo|class|target|is|y|p|prob|score|votes?|n|count|share)?"


def label_copies(table: Table, labels: np.ndarray | None, with_votes: bool) -> set[int]:
    """Returns the features that the label decides: its codes, dummies and one-hot copies.

    `with_votes` adds every feature that is named after a class, such as the share of raters who chose it.
    """
    if labels is None:
        return set()
    classes = [plain_name(label) for label in np.unique(labels).tolist()]
    words = "|".join(word for word in classes if len(word) >= 3 and word.isalpha())
    after_a_class = re.compile(f"{_OF_A_CLASS}(?:{words}){_OF_A_CLASS}")
    named = {at for at, name in enumerate(table.feature_names) if words and after_a_class.fullmatch(plain_name(name))}
    copies = {at for at, _, is_sure in _decided_by(table, labels) if is_sure or at in named}
    copies -= {at for at in copies if OPENSMILE_FEATURE.search(table.feature_names[at])}  # measured from the sound
    return copies | named if with_votes else copies


def other_codes(table: Table) -> dict[int, str]:
    """Returns the features that number the speakers, the sessions or the rows, each with a reason."""
    codes = {
        at: f"the {role} as a number"
        for role, groups in (("session", table.sessions), ("speaker", table.speakers))
        if groups is not None
        for at, values, is_sure in _decided_by(table, groups)
        if is_sure and len(set(values)) == len(values) and (values == np.round(values)).all()
    }
    if table.feature_names and len(table) >= _ROWS_TO_JUDGE_A_COUNTER:
        column = table.features[:, 0]
        if np.array_equal(column, column[0] + np.arange(len(column))) and column[0] in (0, 1):
            codes[0] = "row numbers"
    return codes


def _decided_by(table: Table, cells: np.ndarray) -> Iterator[tuple[int, np.ndarray, bool]]:
    """Yields each column that varies only between groups, its value in each, and whether chance is ruled out."""
    rows = np.flatnonzero(cells != "")
    _, first, groups, sizes = np.unique(cells[rows], return_index=True, return_inverse=True, return_counts=True)
    # Each group's first row is compared with its others.
    leaders, rows, groups = rows[first], np.delete(rows, first), np.delete(groups, first)
    if not len(rows):
        return

    def agree(picked: slice, columns: slice | int) -> np.ndarray:
        own, leading = table.features[rows[picked], columns], table.features[leaders[groups[picked]], columns]
        return ((own == leading) | (np.isnan(own) & np.isnan(leading))).all(axis=0)

    sample = slice(None, None, max(1, len(rows) // _SAMPLE_ROWS))
    for at in np.flatnonzero(agree(sample, slice(None))).tolist():
        values = table.features[leaders, at]
        distinct, which = np.unique(values, return_inverse=True)
        if len(distinct) > 1 and agree(slice(None), at):
            # Of all the orders of this column's values, about one in `odds` gives each group one value.
            log_odds = _log_orders(np.bincount(which, sizes)) - _log_orders(np.bincount(which))
            yield at, values, log_odds > math.log(max(_LEAST_ODDS, len(table.feature_names)))


def _log_orders(counts: np.ndarray) -> float:
    """Returns the logarithm of the number of ways to order items, of which `counts` are alike."""
    return math.lgamma(counts.sum() + 1) - sum(math.lgamma(count + 1) for count in counts)
