"""The text in one cell: labels, missing values, and text that a spreadsheet would run as a formula."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# Leading apostrophes are part of the pattern, so that escaping can be undone for any text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MISSING = {"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"}
_ALSO_NAMES = {"na", "nan", "nat"}  # a speaker's initials or first name
_NO_LABEL = _MISSING - {"nat"} | {"unassigned"}  # "nat" is short for natural, and SMILExtract writes "unassigned"
# A mark -> the labels beside which it is a class. PA and NA are positive and negative affect.
_OPPOSITES = {"-": re.compile(r"[-+/]*\+[-/]*"), "na": re.compile("pa"), "null": re.compile("no[nt].?null")}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def missing_marks(role: str, cells: set[str], is_declared: bool, has_nulls: bool) -> set[str]:
    """Returns those of a column's cells that stand for no value.

    `is_declared` says that the file lists the column's classes, and `has_nulls` that its format needs no such marks.
    """
    keys = {cell: normalise_label(cell) for cell in cells}
    if not role.endswith("label"):
        marks = _MISSING - _ALSO_NAMES if role == "speaker" else _MISSING
        return {cell for cell, key in keys.items() if key in marks}
    marks = _NO_LABEL - {mark for mark, other in _OPPOSITES.items() if any(map(other.fullmatch, keys.values()))}
    as_meant = {"na", "null", "-"} if is_declared else {"na", "null"} if has_nulls else set()
    # R, SQL and pandas write theirs with capitals, and those outlive a change of format.
    return {
        cell
        for cell, key in keys.items()
        if cell == "NaT" or (key in marks and (key not in as_meant or cell.isupper()))
    }


def plain_text(cell: str) -> str:
    """Without outer spaces, and without the ".0" that pandas gives whole numbers in a column with a gap."""
    text = cell.strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def normalise_label(label: str) -> str:
    """Labels that differ only in case, outer spaces or the encoding of an accent are one label."""
    return plain_text(unicodedata.normalize("NFKC", label).lower())


def escape_cell(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would take for a formula. Not for numbers."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def repeated_items(cells: Iterable[str]) -> list[str]:
    return [cell for cell, count in Counter(cells).items() if count > 1]
