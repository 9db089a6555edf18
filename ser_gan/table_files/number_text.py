"""Numbers and times as people and spreadsheets spell them."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from ser_gan.errors import InputError
from ser_gan.table_files.cells import is_missing

_NUMBER = re.compile(r"[-+\u2212]?([.,]?\d[\d.,' \u00a0\u202f]*(e[-+]?\d+)?%?|inf|infinity|nan)", re.IGNORECASE)
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_CLOCK = re.compile(r"(?:(\d{1,4}) days? )?(\d{1,4}):(\d\d):(\d\d(?:[.,]\d+)?)")


def looks_like_a_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


class NumberReader:
    """Reads one file's numbers, with decimal points or decimal commas, but never a guess between them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._examples: dict[str, str] = {}  # "." or "," -> the first cell that has it
        self._commas_are_decimal = False

    def read(self, line: int, names: Sequence[str], cells: Sequence[str]) -> list[float]:
        """Empty cells become NaN."""
        joined = "\0".join(cells)
        for mark in ".,":
            if mark in joined and mark not in self._examples:
                self._examples[mark] = f"{next(cell for cell in cells if mark in cell)!r} on line {line:,}"
        plain = cells
        if "," in joined or "\u2212" in joined:
            self._commas_are_decimal = self._commas_are_decimal or any(
                "," in cell and not _COULD_BE_THOUSANDS.fullmatch(cell.strip()) for cell in cells
            )
            plain = joined.replace(",", ".").replace("\u2212", "-").split("\0")
        try:
            return list(map(float, plain))
        except ValueError:
            return [self._one(line, *cell) for cell in zip(names, cells, plain, strict=True)]

    def _one(self, line: int, name: str, cell: str, plain: str) -> float:
        try:
            return math.nan if is_missing(cell) else float(plain)
        except ValueError:
            raise InputError(
                f"{self._path}: line {line:,} has {cell[:40]!r} in column {name}, not a plain number."
            ) from None

    def check_unambiguous(self) -> None:
        """Call this after the last row."""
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
    """A column of times: seconds, h:mm:ss, or pandas' "0 days 00:00:01.5". None where a cell is empty."""
    numbers = NumberReader(path)
    times: list[float | None] = []
    for line, cell in zip(lines, cells, strict=True):
        if is_missing(cell):
            times.append(None)
            continue
        if clock := _CLOCK.fullmatch(cell.strip()):
            days, hours, minutes, rest = (float((part or "0").replace(",", ".")) for part in clock.groups())
            seconds = ((days * 24 + hours) * 60 + minutes) * 60 + rest
        else:
            (seconds,) = numbers.read(line, [f"{name} (seconds or h:mm:ss)"], [cell])
        if not 0 <= seconds < 1e9:
            raise InputError(f"{path}: line {line:,} has {cell[:40]!r} in column {name}, which is not a time.")
        times.append(seconds)
    numbers.check_unambiguous()
    return times
