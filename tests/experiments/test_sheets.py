"""One sheet in each format."""

import csv

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.reporting import formats, latex
from experiments.reporting.cells import NO_NUMBER, Named, Spelling, aligned, count, number, with_interval, with_spread
from experiments.reporting.items import Sheet

SHEET = Sheet(
    "Table 1.2",
    "UAR (%)",
    ["Method", "UAR", "Gain", "Rows"],
    [
        [
            Named("With noise", "noise"),
            with_spread(72.951, 0.55),
            with_interval(0.1, -0.33, 10.54, "+.2f"),
            count(1200),
        ],
        ["=1+1", number(9.5), with_interval(-2, -np.inf, np.inf, "+.2f"), NO_NUMBER],
    ],
    "A long note.",
)


def test_csv_has_a_column_for_each_number():
    assert list(csv.reader(formats.as_csv(SHEET).removeprefix("\ufeff").splitlines())) == [
        ["Method", "Method: key", "UAR", "UAR: std", "Gain", "Gain: low", "Gain: high", "Rows"],
        ["With noise", "noise", "72.95", "0.55", "0.10", "-0.33", "10.54", "1200"],
        ["'=1+1", "", "9.50", "", "-2.00", "", "", ""],
    ]


def test_latex_has_aligned_numbers_a_short_caption_and_a_label():
    lines = latex.as_latex(SHEET).splitlines()
    assert {r"\caption{UAR (\%).}", r"\label{tab:table_1_2}", r"\begin{tabular}{lrrr}"} <= set(lines)
    assert r"=1+1 & \phantom{7}9.50\phantom{ $\pm$ 0.55} & $-$2.00" in lines[-6] and "A long note." in lines[-2]


def test_a_long_latex_table_goes_on_under_another_label():
    text = latex.as_latex(Sheet("Long", "", ["n"], [[count(n)] for n in range(40)]))
    assert (text.count(r"\begin{table}"), text.count(r"\label{tab:long}"), text.count(r"{tab:long-2}")) == (2, 1, 1)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.floats(-999, 999), st.none() | st.floats(0, 99)), min_size=1, max_size=5))
def test_decimal_points_line_up(values):
    column = [with_interval(value, reach and value - reach, reach and value + reach) for value, reach in values]
    lines = aligned(column, Spelling())
    assert len({(line.index("."), len(line)) for line in lines}) == 1
    assert len({line.rindex(".") for line in lines if "[" in line}) <= 1
    assert [line.split() for line in lines] == [str(cell).split() for cell in column]


def test_latex_keeps_the_hyphens_of_a_flag_and_turns_quotes():
    assert latex.escaped('"a" --b_c') == r"``a'' -{}-b\_c"


def test_columns_that_a_terminal_has_no_room_for_follow_below(monkeypatch):
    monkeypatch.setenv("COLUMNS", "45")
    lines = formats.as_text(SHEET).splitlines()
    assert max(map(len, lines)) <= 45
    assert [line.split() for line in lines if "Method" in line] == [["Method", "UAR"], ["Method", "Gain", "Rows"]]
