"""A sheet as a LaTeX table that is ready to paste. It needs booktabs and graphicx. Users' text stays text."""

import re
from collections.abc import Sequence
from itertools import batched

from experiments.reporting.cells import Spelling
from experiments.reporting.formats import heading_lines
from experiments.reporting.items import Sheet

ROWS_PER_PAGE = 36
LONGEST_CELL, PROSE_WIDTH = 50, "17em"  # longer text is wrapped
_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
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
    "`": r"\textasciigrave{}",
    "\N{ZERO WIDTH NON-JOINER}": "{}",  # which keeps the hyphens of a flag apart
}


def escaped(text: str) -> str:
    plain = re.sub(r"-(?=-)", "-\N{ZERO WIDTH NON-JOINER}", re.sub(r"\s+", " ", text)).translate(
        str.maketrans(_ESCAPES)
    )
    return re.sub(r'"(.*?)"', r"``\1''", plain).replace(r"lambda\_cls", r"$\lambda_{cls}$")


def _signed(part: str) -> str:
    return re.sub(r"[+-]", r"$\g<0>$", escaped(part))  # so a minus is as wide as a plus


SPELLING = Spelling(escaped, _signed, lambda part: rf"\phantom{{{_signed(part)}}}")


def _row(cells: Sequence[str], numeric: Sequence[bool]) -> str:
    wrapped = (
        cell if is_number or len(cell) <= LONGEST_CELL else rf"\parbox[t]{{{PROSE_WIDTH}}}{{\raggedright {cell}\strut}}"
        for cell, is_number in zip(cells, numeric, strict=True)
    )
    return " & ".join(wrapped) + r" \\"


def _header(sheet: Sheet) -> list[str]:
    stacks = [[*map(escaped, lines)] for lines in heading_lines(sheet)]
    return [
        rf"\begin{{tabular}}[b]{{@{{}}{'lr'[numeric]}@{{}}}}{r'\\'.join(lines)}\end{{tabular}}"
        if lines[1:]
        else "".join(lines)
        for lines, numeric in zip(stacks, sheet.numeric, strict=True)
    ]


def as_latex(sheet: Sheet) -> str:
    """A table that is wider than the line shrinks to it, and a long one goes on in further tables."""
    tables, pages = [], list(batched(sheet.spelled(SPELLING), ROWS_PER_PAGE, strict=False))
    numeric = sheet.numeric
    for page, rows in enumerate(pages, 1):
        lines = [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{escaped(sheet.title)}{', continued' * (page > 1)}.}}",
            rf"\label{{tab:{sheet.file_name}{f'-{page}' * (page > 1)}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('lr'[each] for each in numeric)}}}",
            r"\toprule",
            " & ".join(_header(sheet)) + r" \\",
            r"\midrule",
            *(_row(row, numeric) for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
        if sheet.note and page == len(pages):
            lines += [r"\par\smallskip", rf"\parbox{{\linewidth}}{{\footnotesize {escaped(sheet.note)}}}"]
        tables.append("\n".join([*lines, r"\end{table}", ""]))
    return "\n".join(tables)
