"""The cells of a sheet. Numbers stay apart from the signs around them, so that each format can align or split them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple


class Part(NamedTuple):
    """Holds one number as it is spelled, with what stands around it."""

    text: str
    name: str = ""  # follows the column's heading where each part gets a column of its own
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Numbers:
    parts: tuple[Part, ...] = ()

    def __str__(self) -> str:
        return "".join(part.before + part.text + part.after for part in self.parts) or "–"

    @property
    def first(self) -> float:
        return float(self.parts[0].text.replace(",", ""))


@dataclass(frozen=True)
class Named:
    """Is shown by its plain name. CSV also gets its key, which flags and results.json use."""

    name: str
    key: str

    def __str__(self) -> str:
        return self.name


type Cell = str | Numbers | Named
NO_NUMBER = Numbers()


def number(value: float, spelling: str = ".2f") -> Numbers:
    return Numbers((Part(format(value, spelling)),))


def count(value: int) -> Numbers:
    return number(value, ",")


def with_spread(mean: float, deviation: float) -> Numbers:
    return Numbers((Part(f"{mean:.2f}"), Part(f"{deviation:.2f}", "std", " ± ")))


def with_another(value: float, other: float, name: str, spelling: str = ".2f") -> Numbers:
    """Puts a second number in brackets."""
    return Numbers((Part(format(value, spelling)), Part(format(other, spelling), name, " (", ")")))


def with_interval(value: float, low: float | None, high: float | None, spelling: str = ".2f") -> Numbers:
    """An unbounded interval is left out."""
    if low is None or high is None or not isfinite(high - low):
        return number(value, spelling)
    ends = Part(format(low, spelling), "low", " [", ","), Part(format(high, spelling), "high", " ", "]")
    return Numbers((Part(format(value, spelling)), *ends))


def is_numeric(column: Sequence[Cell]) -> bool:
    return any(isinstance(cell, Numbers) for cell in column)


class Spelling(NamedTuple):
    """Says how a format writes text, a part of a number, and a space as wide as such a part."""

    text: Callable[[str], str] = str
    part: Callable[[str], str] = str
    blank: Callable[[str], str] = lambda text: " " * len(text)


def aligned(column: Sequence[Cell], spelling: Spelling) -> list[str]:
    """Spells a column so that its decimal points line up."""
    numbers = [cell.parts for cell in column if isinstance(cell, Numbers)]
    fullest = max(numbers, key=len, default=())
    halves = [[_halves(parts[at]) for parts in numbers if parts[at:]] for at in range(len(fullest))]
    widest = [[max(side, key=len) for side in zip(*place, strict=True)] for place in halves]

    def blank(text: str) -> str:
        return text and spelling.blank(text)

    def spelled(cell: Cell) -> str:
        if not isinstance(cell, Numbers) or not cell.parts:
            return spelling.text(str(cell))
        pieces = []
        for part, (head, tail) in zip(cell.parts, widest, strict=False):
            own_head, own_tail = _halves(part)
            pieces.append(blank(head[len(part.before) :][: len(head) - len(own_head)]))
            pieces.append(spelling.part(own_head + own_tail))
            pieces.append(blank(tail[len(own_tail) - len(part.after) :][: len(tail) - len(own_tail)]))
        return "".join(pieces) + blank("".join(head + tail for head, tail in widest[len(cell.parts) :]))

    return [spelled(cell) for cell in column]


def _halves(part: Part) -> tuple[str, str]:
    whole, point, decimals = part.text.partition(".")
    return part.before + whole, point + decimals + part.after


def split(heading: str, column: Sequence[Cell]) -> list[list[str]]:
    """Returns a column for each number of the cells, under its own heading. A missing number is an empty cell."""

    def by_name(cell: Cell) -> dict[str, str]:
        match cell:
            case Numbers(parts):
                return {part.name: part.text.replace(",", "").removeprefix("+") for part in parts}
            case Named(name, key):
                return {"": name, "key": key}
        return {"": cell}

    cells = [by_name(cell) for cell in column]
    names = dict.fromkeys(["", *(name for cell in cells for name in cell)])
    return [[": ".join(filter(None, (heading, name))), *(cell.get(name, "") for cell in cells)] for name in names]
