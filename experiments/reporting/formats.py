"""A sheet as plain text, Markdown or CSV. Users' text stays text in each."""

import csv
import io
import re
import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tabulate import tabulate

from experiments.reporting import cells
from experiments.reporting.items import Sheet
from ser_gan.table_files import escape_cell

LONGEST_LINE, LONGEST_HEADING = 110, 13


def wrapped(paragraph: str, indent: str = "") -> str:
    width = min(LONGEST_LINE, shutil.get_terminal_size((LONGEST_LINE, 0)).columns)
    lines = textwrap.fill(paragraph, width - len(indent), break_long_words=False, break_on_hyphens=False)
    return textwrap.indent(lines, indent)


def heading_lines(sheet: Sheet) -> list[list[str]]:
    """Returns each heading's lines: one that is wider than its column is broken."""
    widths = (max([LONGEST_HEADING, *(len(str(cell)) for cell in column)]) for column in sheet.columns())
    return [
        textwrap.wrap(heading, width, break_long_words=False, break_on_hyphens=False)
        for heading, width in zip(sheet.header, widths, strict=True)
    ]


def _tabulated(sheet: Sheet, header: Iterable[str], style: str, shown: Callable[[str], str]) -> str:
    rows, sides = sheet.spelled(cells.Spelling(shown)), ["right" if n else "left" for n in sheet.numeric]
    return tabulate(rows, [*header], style, disable_numparse=True, preserve_whitespace=True, colalign=sides)


def _lines(sheet: Sheet, kept: Sequence[int]) -> list[str]:
    part = replace(
        sheet, header=[sheet.header[at] for at in kept], rows=[[row[at] for at in kept] for row in sheet.rows]
    )
    header = map("\n".join, heading_lines(part))
    return [f"  {line}".rstrip() for line in _tabulated(part, header, "plain", str).splitlines()]


def as_text(sheet: Sheet) -> str:
    """Columns that a terminal has no room for follow below, with the first one again."""
    room, sheet = shutil.get_terminal_size((0, 0)).columns, replace(sheet, rows=sheet.rows[: sheet.shown_rows])
    blocks = [[0]]
    for at in range(1, len(sheet.header)):
        if room and blocks[-1][1:] and max(map(len, _lines(sheet, [*blocks[-1], at]))) > room:
            blocks.append([0])
        blocks[-1].append(at)
    table = "\n\n".join("\n".join(_lines(sheet, block)) for block in blocks)
    return "\n".join([wrapped(f"{sheet.number}: {sheet.title}"), table, wrapped(sheet.note)]).rstrip()


def as_markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", re.sub(r"\s+", " ", text))

    table = _tabulated(sheet, map(escaped, sheet.header), "pipe", escaped)
    return f"**{sheet.number}.** {escaped(sheet.title)}\n\n{table}\n\n{escaped(sheet.note)}".rstrip() + "\n"


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    text = io.StringIO()
    escaped = ([cell if re.fullmatch(r"[+-][\d.]+", cell) else escape_cell(cell) for cell in row] for row in rows)
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(escaped)
    return text.getvalue()


def as_csv(sheet: Sheet) -> str:
    columns = (part for pair in zip(sheet.header, sheet.columns(), strict=True) for part in cells.split(*pair))
    return "\ufeff" + csv_text(zip(*columns, strict=True))  # without the mark, Excel misreads all but ASCII
