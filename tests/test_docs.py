"""The manual's links, and its examples at a small budget."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ser_gan import demo
from ser_gan.table_files import read_table, write_table
from tests.data_prep import made_up_corpora
from tests.data_prep.made_up_audio import save, voice
from tests.experiments.conftest import ROOT, TINY_GAN, TINY_SAHU, results_in, tiny_classifiers

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ONCE = (*TINY_GAN, "--repeats=1", "--jobs=1")
SMALL_BUDGETS = {
    "experiments.compare": (
        *ONCE,
        "--methods=noise",
        "--folds=2",
        *tiny_classifiers("real", "real_syn", "cross_real", "cross_real_syn"),
    ),
    "experiments.convergence": (
        *TINY_GAN,
        "--repeats=1",
        "--pretrain_epochs=1",
        *tiny_classifiers("real", "syn", "real_syn"),
    ),
    "experiments.exp2_within": ONCE,
    "experiments.tables": (
        *ONCE,
        *TINY_SAHU,
        "--lambda_cls=2",
        "--feature_counts=1582",
        *tiny_classifiers("real", "syn", "real_syn", "cross_real", "cross_syn", "cross_real_syn"),
    ),
    "experiments.augment": TINY_GAN,
    "experiments.fit": (*TINY_GAN, "--jobs=1"),
}
SMALL_PRESET = """from dataclasses import replace
from ser_gan.presets import FAST, PRESETS
PRESETS["fast"] = replace(FAST, gan=replace(FAST.gan, epochs=3))
"""


def blocks(page, language):
    return re.findall(rf"```({language})\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def examples(page):
    """Python's arguments for each command and program of a page, in order."""
    for language, text in blocks(page, "sh|python"):
        if language == "python":
            yield ["-c", SMALL_PRESET + text]
        for command in re.findall(r"^python -m (.*)", text.replace("\\\n", ""), re.MULTILINE):
            module, *flags = shlex.split(command)
            yield ["-m", module, *flags, *SMALL_BUDGETS.get(module, ())]


@pytest.fixture
def follow(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run_examples(page):
        for arguments in examples(page):
            done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

    return run_examples


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_page_with_examples_is_followed_here():
    with_examples = {page.stem.replace("-", "_") for page in PAGES[1:] if any(examples(page.name))}
    assert {f"test_{page}_page" for page in with_examples - {"python"}} <= set(
        globals()
    )  # which follows your-corpus.md


def test_reproducing_page(follow, tmp_path):
    made_up_corpora.iemocap(tmp_path / "IEMOCAP_full_release")
    made_up_corpora.tedlium(tmp_path / "TEDLIUM_release2")
    made_up_corpora.msp_improv(tmp_path / "MSP-IMPROV")
    follow("reproducing.md")
    results = results_in(tmp_path / "runs")
    assert [table["rows"] for table in results["tables"].values()] == [48, 20, 16]
    assert results["facts"]["within"]["split"] == "leave one session out (2 folds)"


def test_extraction_page(follow, tmp_path):
    save(tmp_path / "path/to/emodb/wav/03a01Fa.wav")
    save(tmp_path / "podcasts/long.flac", voice(16))
    save(tmp_path / "acted/f1/gio-1.wav"), save(tmp_path / "acted/f1/rab-1.wav")
    follow("extraction.md")
    assert read_table(tmp_path / "acted.parquet").classes == ("angry", "happy")
    assert read_table(tmp_path / "embedded.parquet").features.shape == (1, 1152)
    assert (read_table(tmp_path / "emodb.parquet").classes, len(read_table(tmp_path / "source.parquet"))) == (
        ("happy",),
        2,
    )


def test_tables_page(tmp_path):
    for name, (_, text) in zip(("table.csv", "labels.csv"), blocks("tables.md", "csv"), strict=True):
        (tmp_path / name).write_text(text)
    unlabelled = replace(read_table(tmp_path / "table.csv"), labels=None, speakers=None)
    write_table(tmp_path / "features.arff", [replace(unlabelled, ids=np.array(["03a01Nc", "03a01Fa"]))])
    joined = read_table(tmp_path / "features.arff", labels_file=tmp_path / "labels.csv", speaker_column="speaker")
    assert joined.labels.tolist() == ["neutral", "happy"]


def test_commands_page(follow, tmp_path):
    follow("commands.md")
    assert results_in(tmp_path / "runs")["demo"]


def test_results_page(follow, tmp_path):
    for name in ("crema_d", "librispeech"):
        table = demo.load(name)
        table = table.take(np.arange(0, len(table), 5)).with_features(table.feature_names[:20])
        if name == "crema_d":  # the demo has none of the speakers that are set aside
            table = replace(table, speakers=np.char.replace(table.speakers, "1001", "1002"))
        write_table(tmp_path / f"{name}.parquet", [table])
    follow("results.md")
    reported = {path.parts[-3] for path in tmp_path.glob("runs/*/*/report.html")}
    assert reported == {"compare", "convergence", "exp2_within"}


def test_your_corpus_page(follow, shared_data, tmp_path):
    for file in (shared_data / "audio" / "emodb").rglob("??a0[12][WTN]?.wav"):
        folder = tmp_path / ("unseen/ben" if file.name.startswith("16") else f"recordings/{file.name[:2]}")
        folder.mkdir(parents=True, exist_ok=True)
        label = {"W": "wut", "T": "trauer", "N": "neutral"}[file.name[5]]
        shutil.copy(file, folder / f"{label}-{file.name[3:5] if folder.name == 'ben' else file.stem}.wav")
    follow("your-corpus.md")
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 1 + len(list(tmp_path.glob("unseen/ben/*")))
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert (scored.label == scored.true_label).mean() > 0.8
    assert len((tmp_path / "synthetic.csv").read_text().splitlines()) == 1 + 3 * 500
    follow("python.md")
    assert read_table(tmp_path / "unseen.csv").features.shape == (len(scored), 1582)
    assert len(read_table(tmp_path / "more.parquet")) == 200 and (tmp_path / "sampler.npz").exists()
