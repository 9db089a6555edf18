"""What a report is made of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from experiments.reporting.cells import Cell, Spelling, aligned, is_numeric

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Item:
    number: str  # its place in the thesis, such as "Table 4.3"
    title: str

    @property
    def file_name(self) -> str:
        return re.sub(r"[^a-z0-9-]+", "_", self.number.lower())


@dataclass(frozen=True)
class Sheet(Item):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    published: bool = False  # not measured by this run
    settings: bool = False  # not a result
    shown_rows: int | None = None  # CSV holds all rows
    for_print: bool = True  # if not, its only file is CSV

    def columns(self, rows: int | None = None) -> list[list[Cell]]:
        return [[row[at] for row in self.rows[:rows]] for at in range(len(self.header))]

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds numbers."""
        return [is_numeric(column) for column in self.columns(self.shown_rows)]

    def spelled(self, spelling: Spelling) -> list[tuple[str, ...]]:
        """Returns the rows that are shown, with their numbers lined up."""
        return list(zip(*(aligned(column, spelling) for column in self.columns(self.shown_rows)), strict=True))


@dataclass(frozen=True)
class Plot(Item):
    figure: Figure
    note: str = ""


@dataclass(frozen=True)
class Lead:
    """Holds what a report opens with."""

    reading: str  # of the result, in one sentence
    numbers: Sequence[str]  # of the main sheet and the main figure
    remarks: Sequence[str] = ()
    command: str | None = None  # that it recommends


@dataclass(frozen=True)
class Report:
    title: str
    lead: Lead
    items: Sequence[Item]

    @property
    def main(self) -> list[Item]:
        """The items that the lead names, each with those that bear its number, such as its published figures."""
        return [item for name in self.lead.numbers for item in self.items if f"{item.number} ".startswith(f"{name} ")]

    @property
    def settings(self) -> list[Sheet]:
        return [item for item in self.items if isinstance(item, Sheet) and item.settings]

    @property
    def others(self) -> list[Item]:
        placed = {item.number for item in (*self.main, *self.settings)}
        return [item for item in self.items if item.number not in placed]
