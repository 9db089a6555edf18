"""The manual's links and examples."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.experiments.conftest import TINY_GAN, TINY_SAHU

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SMALL_BUDGETS = {
    "experiments.compare": (
        *TINY_GAN,
        *TINY_SAHU,
        "--methods=noise",
        "--repeats=1",
        "--real_epochs=1",
        "--real_syn_epochs=1",
    ),
    "experiments.augment": TINY_GAN,
    "experiments.fit": TINY_GAN,
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [
        shlex.split(found[1])
        for line in lines
        if (found := re.search(r"python -m ((?:experiments|data_prep).*)", line))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_documented_command_has_its_flags():
    for module, *flags in (command for page in PAGES for command in commands(page)):
        listed = subprocess.run(
            [sys.executable, "-m", module, "--help"], cwd=ROOT, capture_output=True, text=True
        ).stdout
        for flag in flags:
            assert re.search(rf"--(\[no\])?{flag.removeprefix('--').partition('=')[0]}:", listed), (module, flag)


def test_the_examples_for_your_own_corpus_run(shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for file in (shared_data / "audio" / "emodb").rglob("??a0[12][WTN]?.wav"):
        folder = tmp_path / ("unseen" if file.name.startswith("16") else "emodb/wav")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    page = ROOT / "docs" / "your-corpus.md"
    small = "from dataclasses import replace; from ser_gan.presets import *; "
    small += "PRESETS['fast'] = replace(FAST, gan=replace(FAST.gan, epochs=3))\n"
    runs = [["-m", *command, *SMALL_BUDGETS.get(command[0], ())] for command in commands(page)]
    for arguments in (*runs, *(["-c", small + code] for code in blocks(page, "python"))):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 1 + len(list((tmp_path / "unseen").iterdir()))
    assert len((tmp_path / "synthetic.csv").read_text().splitlines()) == 1 + 3 * 500
