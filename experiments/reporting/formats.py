"""A sheet as plain text, Markdown, CSV or LaTeX. Users' text stays text in each."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence

from tabulate import tabulate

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


def _tabulated(rows: Iterable[Iterable[str]], style: str, align: str | None = None) -> str:
    header, *body = map(list, rows)
    return tabulate(body, header, style, disable_numparse=True, stralign=align)


def as_text(sheet: Sheet) -> str:
    table = textwrap.indent(_tabulated([sheet.header, *sheet.rows[: sheet.shown_rows]], "plain", "left"), "  ")
    return "\n".join([f"{sheet.number}: {sheet.title}", table, wrapped(sheet.note)]).rstrip()


def as_markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))

    table = _tabulated((map(escaped, row) for row in (sheet.header, *sheet.rows)), "github")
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

    table = _tabulated((map(escaped, row) for row in (sheet.header, *sheet.rows)), "latex_raw")
    for rule in ("toprule", "midrule", "bottomrule"):  # tabulate's own booktabs style would escape the cells again
        table = table.replace("\\hline", f"\\{rule}", 1)
    caption = escaped(f"{sheet.title}. {sheet.note}")
    return f"\\begin{{table}}\n\\centering\n{table}\n\\caption{{{caption}}}\n\\end{{table}}\n"
