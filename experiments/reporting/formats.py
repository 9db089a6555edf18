"""A sheet as plain text, Markdown, CSV or LaTeX. Users' text stays text in each."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence

from experiments.reporting.items import Sheet
from ser_gan.table_files import escape_cell

TERMINAL_WIDTH = 110
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line's end, [ and * would be read as its options
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "–": "--",
}


def wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, TERMINAL_WIDTH, break_long_words=False, break_on_hyphens=False)


def as_text(sheet: Sheet) -> str:
    rows = [sheet.header, *sheet.rows[: sheet.shown_rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([f"{sheet.number}: {sheet.title}", *lines, wrapped(sheet.note)]).rstrip()


def as_markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))

    rows = [
        map(escaped, sheet.header),
        ["---"] * len(sheet.header),
        *(map(escaped, row) for row in sheet.rows),
    ]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"**{sheet.number}.** {escaped(sheet.title)}\n\n{table}\n\n{escaped(sheet.note)}".rstrip() + "\n"


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    text = io.StringIO()
    escaped = ([cell if re.fullmatch(r"[+-][\d.]+", cell) else escape_cell(cell) for cell in row] for row in rows)
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(escaped)
    return text.getvalue()


def as_csv(sheet: Sheet) -> str:
    return "\ufeff" + csv_text([sheet.header, *sheet.rows])  # without the mark, Excel garbles ±


def as_latex(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in (sheet.header, *sheet.rows))
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{'l' * len(sheet.header)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        rf"\caption{{{escaped(f'{sheet.title}. {sheet.note}')}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
