"""The whole report, on tiny tables with awkward labels."""

import csv
import html
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import minmax_scale

from experiments.reporting import latex
from experiments.reporting.cells import number, with_spread
from experiments.reporting.items import Plot, Sheet
from experiments.reporting.results import Results
from experiments.studies import published, within
from experiments.studies.balance import TABLE_5_1
from experiments.studies.conducting import report_of
from experiments.tables import STUDIES
from ser_gan.table_files import read_table
from ser_gan.tables import THESIS_EMOTIONS
from tests.experiments.conftest import (
    NAMED,
    ODD_LABELS,
    TINY_GAN,
    TINY_SAHU,
    refusal,
    run,
    run_folder,
    tiny_classifiers,
)

CLASSIFIERS = tiny_classifiers("real", "syn", "real_syn", "cross_real", "cross_syn", "cross_real_syn")
FLAGS = (
    *NAMED,
    "--test=test.arff",
    *TINY_GAN,
    *TINY_SAHU,
    *CLASSIFIERS,
    "--repeats=2",
    "--feature_counts=3",
    "--lambda_cls=0,2",
)


@pytest.fixture(scope="module")
def folder(tables, tmp_path_factory):
    out_dir = tmp_path_factory.mktemp("tables")
    run("tables", *FLAGS, f"--out_dir={out_dir}", cwd=tables)
    return run_folder(out_dir)


def cells(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_every_table_and_figure_is_there_with_no_empty_cell(folder):
    page = (folder / "report.html").read_text()
    for place in ("4.1", "4.2", "4.3", "4.4", "4.5", "5.1"):
        assert f"<h2>Table {place}." in page and f"<h2>Figure {place}." in page
    assert (
        page.count("data:image/png")
        == len(list(folder.glob("figures/*.png")))
        == len(list(folder.glob("figures/*.pdf")))
    )
    for path in folder.glob("tables/*.csv"):
        assert path.with_suffix(".md").exists() and path.with_suffix(".tex").exists()
        header, *rows = cells(path)
        filled = [cell for row in rows for name, cell in zip(header, row, strict=True) if not name.endswith(": std")]
        assert all(cell and "nan" not in cell.split() for cell in filled), path
    assert [row[0] for row in cells(folder / "tables/table_4_5.csv")] == [
        "",
        "Sahu et al.",
        "lambda_cls 0",
        "lambda_cls 2",
    ]
    assert not list(folder.glob("tables/*difference*"))
    assert len(cells(folder / "tables/claims.csv")) == 1 + 12


def test_no_gan_is_trained_twice(folder):
    """Two folds and the whole corpus for each lambda, then syn_-1, L1 and the classification loss alone."""
    assert len(list(folder.parents[1].glob("store/syn_*"))) == 3 * 2 + 3


def test_labels_stay_text(folder):
    page = (folder / "report.html").read_text()
    assert all(html.escape(label) in page for label in ODD_LABELS)
    assert "<b>" not in page
    assert [row[0] for row in cells(folder / "tables/figure_4_1_values.csv")[1:]] == ["50%_a&b", "<b>/$x$", "'=sum(a1)"]
    assert r"50\%\_a\&b & " in (folder / "tables/figure_4_1_values.tex").read_text()
    assert r"| \<b\>/\$x\$ " in (folder / "tables/figure_4_1_values.md").read_text()


def test_the_page_opens_on_the_result_and_ends_with_the_settings_folded(folder):
    page, results = (folder / "report.html").read_text(), Results.load(folder)
    sections = re.findall(r'<(?:section|details) id="(.*?)"', page)
    assert sections[:4] == ["table_4_3", "table_4_3_published", "figure_4_4", "claims"]
    assert sections[sections.index("about") + 1 :] == ["table_4_1", "table_4_2", "table_4_4", "settings"]
    assert '<details id="about">' in page
    both = results.one(study="within", condition="real+syn", lambda_cls=2)["uar_mean"]
    assert f"UAR is {both:.2f}% with them" in page.partition("<section")[0]
    assert all((folder / link).exists() for link in re.findall(r'href="([^#].*?)"', page))
    assert not re.search(
        r"\b(control|linear|aae|cgan)\b", page.partition('<details id="about">')[0].split("</style>")[1]
    )


@pytest.mark.parametrize("study", STUDIES)
def test_each_study_leads_with_a_sentence_a_sheet_and_a_figure(folder, study):
    results = Results.load(folder)
    report = report_of(replace(results, facts={study: results.facts[study]}))
    assert {type(item) for item in report.main} == {Sheet, Plot}
    assert re.fullmatch(r"[A-Z].*\d%?.*\.", report.lead.reading) and "nan" not in report.lead.reading


@pytest.mark.parametrize(
    ("over_real", "over_rivals", "words"),
    [
        ("holds", "holds", "rows clearly help"),
        ("holds", "undecided", "do not clearly beat stronger ones"),
        ("undecided", "holds", "no clear gain"),
        ("does not hold", "does not hold", "clearly hurt"),
    ],
)
def test_the_reading_says_that_rows_help_only_if_they_beat_every_rival(folder, over_real, over_rivals, words):
    results, verdicts = Results.load(folder), iter((over_real, over_rivals))
    claims = [
        claim | {"verdict": next(verdicts)} if re.match(r"Real \+ Syn.* within", claim["claim"]) else claim
        for claim in results.run["claims"]
    ]
    assert words in within.lead(replace(results, run=results.run | {"claims": claims})).reading


def test_each_number_in_a_csv_file_has_its_own_column(folder):
    table, row = (
        pd.read_csv(folder / "tables/table_4_3.csv", index_col=0),
        Results.load(folder).one(study="within", condition="syn", lambda_cls=2),
    )
    found = table.loc["lambda_cls 2", ["Syn.", "Syn.: std"]].tolist()
    assert found == pytest.approx([row["uar_mean"], row["uar_std"]], abs=0.00501)
    for name in ("table_4_3_published", "table_4_5", "table_5_1", "figure_4_2_values", "figure_4_1_published"):
        assert set(pd.read_csv(folder / f"tables/{name}.csv", index_col=0).dtypes) == {np.dtype(float)}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
def test_the_latex_compiles_and_fits_the_page(folder, tmp_path, layout):
    odd = latex.as_latex(Sheet("Odd", r"\input{x} #1 ^~", ["{", "} and a long heading"], [["[a", "*"], ["*b", "\\"]]))
    body = "\\clearpage\n".join([odd, *(path.read_text() for path in folder.glob("tables/*.tex"))])
    (tmp_path / "all.tex").write_text(
        rf"\documentclass[{layout}]{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and not re.search("too large|Overfull", done.stdout), done.stdout


def test_the_sources_distance_is_shown_within_each_range_and_judged_in_original_units(folder, tables):
    def distance(source, target):
        spread = source.var(axis=0) + target.var(axis=0)
        return (source.mean(axis=0) - target.mean(axis=0)) ** 2 / spread

    rows = [read_table(tables / name).features.astype(float) for name in ("source.csv", "target.parquet")]
    results, scaled = Results.load(folder), distance(*map(minmax_scale, rows))
    measured = results.facts["transfer"]["to_target"]["source"]
    np.testing.assert_allclose(measured, [[scaled.mean(), scaled.max()]] * 3, rtol=1e-4)
    assert results.run["claims"][0]["evidence"].endswith(f"unscaled source {distance(*rows).mean():.3g}")


def test_anova_finds_the_three_features_that_carry_the_classes(folder):
    results = Results.load(folder)
    scores = {
        name: results.one(study="selection", condition="real", lambda_cls=2, features=3, ranking=name)["uar_mean"]
        for name in ("anova", "random")
    }
    assert scores["anova"] > 85 > scores["random"]


def test_report_only_needs_nothing_but_the_saved_results(folder, tmp_path):
    for name in ("results.json", "arrays.npz"):
        shutil.copy(folder / name, tmp_path)
    run("tables", "--report_only", f"--run_dir={tmp_path}", cwd=tmp_path)
    assert (tmp_path / "report.html").read_text() == (folder / "report.html").read_text()


def test_differences_are_taken_only_in_a_reproduction(folder):
    results = Results.load(folder)
    measured = Sheet("Table 5.1", "", ["", "Syn.", "Real + Syn."], [["syn_-1", with_spread(43, 1), number(40)]])
    tables = {
        role: {"corpus": corpus, "rows": published.THESIS_ROWS[role]}
        for role, corpus in published.THESIS_CORPORA.items()
    }
    same = results.run | {"tables": tables, "emotions": list(THESIS_EMOTIONS), "thesis_settings": {}}
    (gaps,) = TABLE_5_1.beside(replace(results, run=same), measured)[1].rows
    assert [*map(str, gaps)] == ["syn_-1", "+0.18", "-1.22"]
    for change in (
        {"thesis_settings": {"epochs": 2000}},
        {"tables": results.run["tables"]},
        {"options": {"folds": "rows"}},
    ):
        (sheet,) = TABLE_5_1.beside(replace(results, run=same | change), measured)
        assert sheet.published


def test_a_test_table_that_overlaps_is_refused(tables, tmp_path):
    assert "must be unseen" in refusal(
        "exp3_cross", *NAMED, "--test=target.parquet", f"--out_dir={tmp_path}", cwd=tables
    )
    assert "needs --test" in refusal("tables", *NAMED, f"--out_dir={tmp_path}", cwd=tables)
