"""The text in one cell: labels, missing values, and text that a spreadsheet would run as a formula."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# Leading apostrophes are part of the pattern, so that escaping can be undone for any text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MISSING = {"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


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
