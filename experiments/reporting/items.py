"""What a report is made of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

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
    rows: Sequence[Sequence[str]]
    note: str = ""
    published: bool = False  # not measured by this run
    settings: bool = False  # not a result
    shown_rows: int | None = None  # on the page and the terminal; its files hold all rows
    for_print: bool = True  # if not, its only file is CSV


@dataclass(frozen=True)
class Plot(Item):
    figure: Figure
    note: str = ""
