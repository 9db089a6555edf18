"""What the text of a cell means: a label, a missing value, a number, a time, or a formula to a spreadsheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ser_gan.errors import InputError

# Leading apostrophes are part of the pattern, so that escaping can be undone for any text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MISSING = {"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"}
_ALSO_NAMES = {"na", "nan", "nat"}  # a speaker's initials or first name
_NO_LABEL = _MISSING - {"nat"} | {"unassigned"}  # "nat" is short for natural, and SMILExtract writes "unassigned"
# A mark -> the labels beside which it is a class. PA and NA are positive and negative affect.
_OPPOSITES = {"-": re.compile(r"[-+/]*\+[-/]*"), "na": re.compile("pa"), "null": re.compile("no[nt].?null")}
_NUMBER = re.compile(r"[-+\u2212]?([.,]?\d[\d.,' \u00a0\u202f]*(e[-+]?\d+)?%?|inf|infinity|nan)", re.IGNORECASE)
_NO_DECIMAL_COMMA = r"^([^,]*|[-+]?[1-9]\d{0,2},\d{3})$"  # no comma, or one that could mark thousands
_CLOCK = re.compile(r"(?:(\d{1,4}) days? )?(\d{1,4}):(\d\d):(\d\d(?:[.,]\d+)?)")


def is_missing(cell: str) -> bool:
    """Tells whether a cell is empty or holds a usual mark for a missing value."""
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
    """Removes outer spaces, and the ".0" that pandas gives whole numbers in a column with a gap."""
    text = cell.strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def normalise_label(label: str) -> str:
    """Makes one label of those that differ only in case, outer spaces or the encoding of an accent."""
    return plain_text(unicodedata.normalize("NFKC", label).lower())


def escape_cell(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would take for a formula. Not for numbers."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    """Undoes `escape_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def repeated_items(cells: Iterable[str]) -> list[str]:
    """Returns the items that occur more than once."""
    return [cell for cell, count in Counter(cells).items() if count > 1]


def looks_like_a_number(cell: str) -> bool:
    """Tells whether a cell is meant as a number, even one that is refused, such as 1,234.5 or 5%."""
    return bool(_NUMBER.fullmatch(cell.strip()))


class NumberReader:
    """Reads one file's numbers, with decimal points or decimal commas, but never a guess between them."""

    def __init__(self, path: Path, kind: pa.DataType) -> None:
        self._path, self._kind = path, kind
        self._examples: dict[str, str] = {}  # "." or "," -> the first cell that has it
        self._commas_are_decimal = False

    def read(self, lines: Sequence[int], names: Sequence[str], cells: Sequence[str] | np.ndarray) -> np.ndarray:
        """Converts the cells of these lines and columns, given row after row. Missing values become NaN."""
        text = pa.array(cells, pa.large_string())
        spelling = bytes(text.buffers()[-1])  # all the cells in one, so that only the needed repairs are made
        for mark in ".,":
            if mark not in self._examples and mark.encode() in spelling:
                at = pc.index(pc.match_substring(text, mark), True).as_py()
                self._examples[mark] = f"{cells[at]!r} on line {lines[at // len(names)]:,}"
        if b" " in spelling:
            text = pc.utf8_trim_whitespace(text)
        if b"," in spelling and not self._commas_are_decimal:
            self._commas_are_decimal = not pc.all(pc.match_substring_regex(text, _NO_DECIMAL_COMMA)).as_py()
        for written, meant in ((",", "."), ("\u2212", "-")):
            if written.encode() in spelling:
                text = pc.replace_substring(text, written, meant)
        with suppress(pa.ArrowInvalid):
            return text.cast(self._kind).to_numpy()
        numbers = []
        for at, plain in enumerate(text.to_pylist()):  # Arrow reads no missing mark, and does not say where it failed
            try:
                numbers.append(np.nan if is_missing(plain) else float(plain))
            except ValueError:
                place = f"line {lines[at // len(names)]:,} has {cells[at][:40]!r} in column {names[at % len(names)]}"
                raise InputError(f"{self._path}: {place}, not a plain number.") from None
        return pa.array(numbers, self._kind).to_numpy()

    def check_unambiguous(self) -> None:
        """Refuses, after the last row, decimal marks that could be read in two ways."""
        if len(self._examples) == 2:
            raise InputError(
                f"{self._path}: has numbers with a point ({self._examples['.']}) and with a comma "
                f"({self._examples[',']}). Use one decimal mark and no thousands separator."
            )
        if "," in self._examples and not self._commas_are_decimal:
            raise InputError(
                f"{self._path}: the comma in {self._examples[',']} could mark decimals or thousands. "
                "Use a decimal point and no thousands separator."
            )


def read_seconds(path: Path, name: str, cells: Sequence[str], lines: Sequence[int]) -> list[float | None]:
    """Reads a column of seconds, h:mm:ss, or pandas' "0 days 00:00:01.5". An empty cell gives None."""
    clocks = [_CLOCK.fullmatch(cell.strip()) for cell in cells]
    numbers = NumberReader(path, pa.float64())
    plain = ["" if clock else cell for cell, clock in zip(cells, clocks, strict=True)]
    times = numbers.read(lines, [f"{name} (seconds or h:mm:ss)"], plain).tolist()
    for row, (cell, clock) in enumerate(zip(cells, clocks, strict=True)):
        if clock:
            days, hours, minutes, rest = (float((part or "0").replace(",", ".")) for part in clock.groups())
            times[row] = ((days * 24 + hours) * 60 + minutes) * 60 + rest
        if is_missing(cell):
            times[row] = None
        elif not 0 <= times[row] < 1e9:
            raise InputError(f"{path}: line {lines[row]:,} has {cell[:40]!r} in column {name}, which is not a time.")
    numbers.check_unambiguous()
    return times
