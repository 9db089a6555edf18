"""The figures that the thesis and the poster publish. They are never a stand-in for measured ones."""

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
    origin: str
    text: str  # one row a line, with | between cells

    @property
    def cells(self) -> list[list[str]]:
        return [[cell.strip() for cell in line.split("|")] for line in self.text.strip("\n ").splitlines()]


PUBLISHED = {
    "Figure 4.1": Published(
        WITHIN,
        """
                | source       | syn_0       | syn_1       | syn_2        | syn_3
        angry   | 2.56 (313.1) | 0.05 (1.83) | 0.19 (4.87) | 0.78 (11.95) | 1.23 (25.38)
        happy   | 2.56 (313.1) | 0.11 (1.18) | 0.17 (5.94) | 0.54 (8.24)  | 0.54 (17.0)
        neutral | 2.56 (313.1) | 0.43 (1.87) | 0.07 (1.78) | 0.33 (4.4)   | 0.85 (12.08)
        sad     | 2.56 (313.1) | 0.43 (5.62) | 0.19 (8.91) | 0.13 (4.02)  | 0.27 (7.89)
        """,
    ),
    "Figure 4.2": Published(
        WITHIN,
        """
                        | target      | syn_0        | syn_1        | syn_2        | syn_3
        angry – happy   | 0.05 (0.41) | 0.81 (4.96)  | 1.0 (9.6)    | 1.33 (22.41) | 4.4 (38.18)
        angry – neutral | 0.18 (1.24) | 2.58 (13.45) | 0.7 (8.62)   | 1.25 (19.97) | 6.81 (53.03)
        angry – sad     | 0.57 (2.83) | 0.62 (6.13)  | 2.21 (18.85) | 1.34 (21.32) | 6.52 (70.14)
        happy – neutral | 0.05 (0.34) | 0.76 (4.75)  | 0.23 (3.84)  | 0.96 (13.96) | 3.12 (27.22)
        happy – sad     | 0.32 (1.47) | 0.16 (3.63)  | 0.84 (13.31) | 0.73 (12.23) | 2.93 (26.9)
        neutral – sad   | 0.12 (0.6)  | 1.31 (6.0)   | 0.72 (9.26)  | 0.54 (11.91) | 1.24 (12.66)
        """,
    ),
    "Table 4.3": Published(
        WITHIN,
        """
                     | Real         | Syn.         | Real + Syn.
        Sahu et al.  | 59.42        | 34.09        | 60.29
        lambda_cls 0 | 59.48 ± 0.71 | 51.57 ± 0.60 | 58.79 ± 0.77
        lambda_cls 2 | 59.48 ± 0.71 | 46.59 ± 0.75 | 60.37 ± 0.70
        """,
    ),
    "Table 4.5": Published(
        ACROSS,
        """
                     | Real         | Syn.         | Real + Syn.
        Sahu et al.  | 45.14        | 33.96        | 45.40
        lambda_cls 0 | 45.58 ± 0.40 | 39.74 ± 0.70 | 42.38 ± 0.30
        lambda_cls 1 | 45.58 ± 0.40 | 41.59 ± 0.80 | 44.58 ± 0.50
        lambda_cls 2 | 45.58 ± 0.40 | 40.68 ± 0.70 | 46.00 ± 0.50
        lambda_cls 3 | 45.58 ± 0.40 | 39.26 ± 0.70 | 45.29 ± 0.51
        """,
    ),
    "Figure 4.5": Published(
        ACROSS,
        """
                    | Best n | UAR (picked on test data)
        Real        | 1300   | 45.41
        Real + Syn. | 1000   | 46.26
        """,
    ),
    "Table 5.1": Published(
        ACROSS,
        """
               | Syn.         | Real + Syn.
        syn_-1 | 42.82 ± 0.43 | 41.22 ± 0.46
        """,
    ),
    "Poster table 1": Published(
        POSTER,
        """
                | Raw features | Code vectors (2-D) | Auto-encoder (100-D) | LDA (2-D) | PCA (2-D)
        UAR (%) | 57.88        | 56.38              | 53.92                | 48.7      | 43.12
        """,
    ),
    "Poster table 2": Published(
        POSTER,
        """
                | Chance | Syn.  | Real  | Real + Syn.
        UAR (%) | 25     | 33.75 | 57.88 | 58.38
        """,
    ),
}


def is_reproduction(results: Results) -> bool:
    """Whether this run used the thesis's whole corpora, its emotions, its folds and its settings."""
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


def beside(results: Results, number: str, measured: Sheet | None = None) -> list[Item]:
    """The published figures as a sheet of their own, and in a reproduction the differences from them."""
    if number not in PUBLISHED:
        return []
    header, *rows = PUBLISHED[number].cells
    same = is_reproduction(results)
    note = "" if same else "This run has other data or other settings, so these figures cannot be compared with it."
    sheets: list[Item] = [
        Sheet(
            f"{number} published",
            f"Published by {PUBLISHED[number].origin}",
            header,
            rows,
            note,
            published=True,
        )
    ]
    if same and measured:
        ours = {row[0]: dict(zip(measured.header, row, strict=True)) for row in measured.rows}
        differences = [
            [
                name,
                *(
                    f"{_mean(ours[name][column]) - _mean(cell):+.2f}"
                    for column, cell in zip(header[1:], cells, strict=True)
                ),
            ]
            for name, *cells in rows
            if name in ours
        ]
        sheets.append(Sheet(f"{number} difference", "Measured minus published, in UAR points", header, differences))
    return sheets


def _mean(cell: str) -> float:
    return float(cell.split()[0])
