"""Files of every released format version still open. Damaged and newer ones are refused by name."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from experiments.reporting import report
from experiments.results import Results
from ser_gan import CycleGANSampler
from ser_gan.archives import read_arrays, write_arrays
from ser_gan.errors import InputError
from ser_gan.predictor import Predictor
from ser_gan.tables import Table

FIXTURES = Path(__file__).parent / "fixtures"


def test_model_version_1():
    """It z-scores by means (10, 20) and spreads (2, 4), and its logit for "sad" is the first feature plus 1."""
    model = Predictor.load(FIXTURES / "model_v1.npz")
    table = Table("rows", np.array(["x"]), np.array([[0, 12]], np.float32), ("pitch", "loudness"))
    assert (model.classes, model.feature_set, model.sample_rate) == (["angry", "sad"], "emobase2010", 16000)
    assert model.probabilities(table)[0, 1] == pytest.approx(1 / (1 + np.exp(-2)))


@pytest.mark.parametrize("version", [1, 2])
def test_samplers(version):
    """They were fitted on tests.made_up's target, whose class i stands out in feature i."""
    batches = CycleGANSampler.load(FIXTURES / f"sampler_v{version}.npz").sample()
    assert [(labels[0], len(rows), rows.mean(axis=0).argmax()) for rows, labels in batches] == [
        ("a", 60, 0),
        ("b", 60, 1),
    ]


@pytest.mark.parametrize("command", ["tables", "compare"])
def test_results_version_1(command, tmp_path):
    results = Results.load(FIXTURES / "results_v1" / command)
    report.write(results, tmp_path)
    assert f"{results.rows[0]['uar_mean']:.2f}" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(("name", "load"), [("model_v1.npz", Predictor.load), ("sampler_v1.npz", CycleGANSampler.load)])
def test_a_newer_or_truncated_archive_is_refused(name, load, tmp_path):
    arrays, path = read_arrays(FIXTURES / name), tmp_path / name
    write_arrays(
        path, arrays | {"header": np.array(json.dumps(json.loads(str(arrays["header"])) | {"format_version": 99}))}
    )
    with pytest.raises(InputError, match=f"{name}: format version 99 is newer"):
        load(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match=f"{name}: the file is damaged"):
        load(path)


def test_newer_or_truncated_results_are_refused(tmp_path):
    shutil.copytree(FIXTURES / "results_v1" / "compare", tmp_path, dirs_exist_ok=True)
    text = (tmp_path / "results.json").read_text()
    for changed, cause in (
        (text.replace('"format_version": 1', '"format_version": 2'), "newer"),
        (text[:99], "damaged"),
    ):
        (tmp_path / "results.json").write_text(changed)
        with pytest.raises(InputError, match=f"results.json: .*{cause}"):
            Results.load(tmp_path)
