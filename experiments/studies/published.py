"""Sets the figures that the thesis and the poster publish beside ours. They are never a stand-in for measured ones."""

import re
from dataclasses import dataclass
from typing import Any

from experiments.reporting.cells import Numbers, Part, number
from experiments.reporting.items import Item, Sheet
from experiments.reporting.results import Results
from ser_gan.tables import THESIS_EMOTIONS

THESIS_CORPORA = {"target": "iemocap", "source": "tedlium", "test": "msp_improv"}
THESIS_ROWS = {"target": 5531, "source": 92_973, "test": 7798}
WITHIN = "Bao (2019), on IEMOCAP with TED-LIUM as the source"
ACROSS = "Bao (2019), from IEMOCAP to MSP-IMPROV with TED-LIUM as the source"
POSTER = "Sahu et al. (poster), on 4,490 utterances of IEMOCAP"


@dataclass(frozen=True)
class Published:
    """Holds a table or a figure's numbers as they were printed."""

    number: str
    origin: str
    text: str  # one row a line, with | between cells

    def beside(self, results: Results, measured: Sheet | None = None) -> list[Item]:
        """Returns the figures as a sheet of their own, and in a reproduction the differences from them."""
        header, *lines = ([cell.strip() for cell in line.split("|")] for line in self.text.strip("\n ").splitlines())
        rows: list[list[Any]] = [[name, *map(_numbers, cells)] for name, *cells in lines]
        same = is_reproduction(results)
        note = "" if same else "This run has other data or other settings, so these figures cannot be compared with it."
        sheet = Sheet(
            f"{self.number} published",
            f"{self.number}, as published by {self.origin}",
            header,
            rows,
            note,
            published=True,
        )
        if not (same and measured):
            return [sheet]
        ours = {str(row[0]): dict(zip(measured.header, row, strict=True)) for row in measured.rows}
        gaps = [
            [name, *(_gap(ours[name][column], cell) for column, cell in zip(header[1:], cells, strict=True))]
            for name, *cells in rows
            if name in ours
        ]
        return [sheet, Sheet(f"{self.number} difference", "Measured minus published, in UAR points", header, gaps)]


def _numbers(printed: str) -> Numbers:
    """Reads "59.42", "59.48 ± 0.71" or "0.05 (1.83)"."""
    first, *others = re.findall(r"[\d.]+", printed)
    around = ("std", " ± ", "") if "±" in printed else ("maximum", " (", ")")
    return Numbers((Part(first), *(Part(other, *around) for other in others)))


def _gap(measured: Any, published: Numbers) -> Numbers:
    return number(measured.first - published.first, "+.2f")


def is_reproduction(results: Results) -> bool:
    """Tells whether this run used the thesis's whole corpora, its emotions, its folds and its settings."""
    run = results.run
    return (
        all(
            t["corpus"] == THESIS_CORPORA[role] and t["rows"] >= 0.99 * THESIS_ROWS[role]
            for role, t in run["tables"].items()
        )
        and tuple(results.classes) == THESIS_EMOTIONS
        and run["options"].get("folds", "auto") == "auto"
        and not run["thesis_settings"]
    )
