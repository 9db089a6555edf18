"""Sets the figures that the thesis and the poster publish beside ours. They are never a stand-in for measured ones."""

from dataclasses import dataclass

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

    @property
    def cells(self) -> list[list[str]]:
        return [[cell.strip() for cell in line.split("|")] for line in self.text.strip("\n ").splitlines()]

    def beside(self, results: Results, measured: Sheet | None = None) -> list[Item]:
        """Returns the figures as a sheet of their own, and in a reproduction the differences from them."""
        (header, *rows), same = self.cells, is_reproduction(results)
        note = "" if same else "This run has other data or other settings, so these figures cannot be compared with it."
        sheet = Sheet(f"{self.number} published", f"Published by {self.origin}", header, rows, note, published=True)
        if not (same and measured):
            return [sheet]
        ours = {row[0]: dict(zip(measured.header, row, strict=True)) for row in measured.rows}
        gaps = [
            [name, *(_gap(ours[name][column], cell) for column, cell in zip(header[1:], cells, strict=True))]
            for name, *cells in rows
            if name in ours
        ]
        return [sheet, Sheet(f"{self.number} difference", "Measured minus published, in UAR points", header, gaps)]


def _gap(measured: str, published: str) -> str:
    return f"{float(measured.split()[0]) - float(published.split()[0]):+.2f}"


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
