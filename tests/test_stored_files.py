"""Files of every released format version still open, and give what the release that wrote them gave."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ser_gan
from experiments.reporting import report
from experiments.reporting.results import Results
from experiments.studies.conducting import report_of
from ser_gan import CycleGANSampler, demo
from ser_gan.classifiers.predictor import Predictor
from ser_gan.errors import InputError
from ser_gan.runtime.archives import read_arrays, write_arrays
from ser_gan.tables import Table
from tests.experiments.conftest import run

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLERS = {"sampler_v1": CycleGANSampler, "sampler_v2": CycleGANSampler} | {
    f"samplers_v2/{path.stem}": getattr(ser_gan, path.stem) for path in sorted(FIXTURES.glob("samplers_v2/*.npz"))
}


def test_model_version_1():
    """It z-scores by means (10, 20) and spreads (2, 4), and its logit for "sad" is the first feature plus 1."""
    model = Predictor.load(FIXTURES / "model_v1.npz")
    table = Table("rows", np.array(["x"]), np.array([[0, 12]], np.float32), ("pitch", "loudness"))
    assert (model.classes, model.feature_set, model.sample_rate) == (["angry", "sad"], "emobase2010", 16000)
    assert model.predict(table).probabilities[0, 1] == pytest.approx(1 / (1 + np.exp(-2)))


@pytest.mark.parametrize("corpus", ["emodb", "crema_d"])
def test_a_fitted_model_keeps_its_probabilities(corpus, tmp_path):
    """Release 0.2.0 fitted it on the demo's EmoDB, and its `predict` printed the lines beside it."""
    folder, table = FIXTURES / "fitted_model_v1", Path(demo.__file__).with_name(f"{corpus}.parquet")
    run("predict", f"--model={folder / 'model.npz'}", f"--input={table}", "--output=labels.csv", cwd=tmp_path)
    found, expected = (
        {row.pop("id"): row for row in csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())}
        for path in (tmp_path / "labels.csv", folder / f"{corpus}.csv")
    )
    assert len(expected) == 16
    for name, row in expected.items():
        assert found[name]["label"] == row.pop("label")
        assert [float(found[name][p]) for p in row] == pytest.approx([float(row[p]) for p in row], abs=2e-6)


@pytest.mark.parametrize("name", SAMPLERS)
def test_samplers_keep_their_rows(name):
    """sampled_rows.npz holds `sample(5)` as the release that wrote each file gave it. Processors round differently."""
    rows, labels = map(np.concatenate, zip(*SAMPLERS[name].load(FIXTURES / f"{name}.npz").sample(5), strict=True))
    with np.load(FIXTURES / "sampled_rows.npz") as expected:
        np.testing.assert_allclose(rows, expected[f"{name}/rows"], rtol=1e-5, atol=1e-4)
        assert labels.tolist() == expected[f"{name}/labels"].tolist()


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_cyclegan_keeps_its_whole_source(version):
    batches = CycleGANSampler.load(FIXTURES / f"sampler_v{version}.npz").sample()
    assert [(labels[0], len(rows)) for rows, labels in batches] == [("a", 60), ("b", 60)]


RELEASED_LINES = {
    "tables": {
        "table_4_3": ["Sahu et al.,93.75,53.12,90.62,93.75,90.62", "lambda_cls 2,84.38,84.38,81.25,84.38,90.62"],
        "table_4_5": ["Sahu et al.,94.44,38.89,83.33,94.44,94.44", "lambda_cls 2,94.44,94.44,94.44,94.44,94.44"],
        "table_5_1": ["syn_-1,94.44,94.44,94.44,94.44"],
        "figure_4_1_values": ["a,30,45.4,0.000247,0.00127", "b,30,45.4,0.000152,0.000571"],
        "poster_table_1": ["UAR (%),93.75,53.12,81.25,68.75,71.88"],
    },
    "compare": {
        "comparison_all": [
            "Real rows: neural network,real,84.38,-6.25,-12.50,0.00,,,,,",
            "Real rows: SVM,svm,90.62,0.00,-12.50,12.50,,,,,",
            "With CycleGAN,cyclegan,90.62,0.00,0.00,0.00,0.00,0.00,0.00,90.62,1.00",
        ],
        "copies": ["With CycleGAN,cyclegan,0.79,0.0"],
    },
}


@pytest.mark.parametrize("command", RELEASED_LINES)
def test_results_version_1_give_the_released_figures(command, tmp_path):
    report.write(Results.load(str(FIXTURES / "results_v1" / command)), str(tmp_path), report_of)
    for sheet, lines in RELEASED_LINES[command].items():
        assert set(lines) <= set((tmp_path / f"tables/{sheet}.csv").read_text(encoding="utf-8-sig").splitlines())
    assert "84.38" in (tmp_path / "report.html").read_text()


class TouchesWhenUnpickled:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(("name", "load"), [("model_v1.npz", Predictor.load), ("sampler_v2.npz", CycleGANSampler.load)])
def test_a_file_with_a_pickle_is_refused_and_the_pickle_never_runs(name, load, tmp_path):
    with np.load(FIXTURES / name) as sound:
        np.savez(tmp_path / name, **sound, extra=np.array([TouchesWhenUnpickled(tmp_path / "ran")]))
    with pytest.raises(InputError, match=f"{name}: the file is damaged"):
        load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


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


def test_model_version_2():
    """Its two corpora lie 500 apart, and the last row is far from both."""
    rows = np.array([[70, 55, 50], [555, 570, 550], [200, 50, -90]], np.float32)
    answers = Predictor.load(FIXTURES / "model_v2.npz").predict(Table("rows", np.arange(3), rows, ("f0", "f1", "f2")))
    assert answers.probabilities[:, 0] == pytest.approx([0.9793872, 0.0194615, 0.58], abs=1e-6)
    assert answers.unfamiliar.tolist() == [False, False, True]
    rows = np.array([[72, 45, 50], [66, 52, 55], [52, 70, 45], [58, 64, 52]], np.float32)
    spoken = Table("rows", np.arange(4), rows, ("f0", "f1", "f2"), speakers=np.full(4, "x"))
    adapted = Predictor.load(FIXTURES / "model_v2.npz").predict(spoken, adapt_scaling=True)
    assert adapted.probabilities[:, 0] == pytest.approx([0.997936, 0.952957, 0.04063, 0.24307], abs=1e-5)


def test_sampler_version_3_keeps_its_bounds():
    """98.01635 is the most of its first feature, and 38.30198 the least of its second."""
    rows, _ = next(ser_gan.NoiseSampler.load(FIXTURES / "sampler_v3.npz").sample(2))
    np.testing.assert_allclose(rows, [[98.01635, 82.80009, 41.25675], [57.92055, 38.30198, 46.71767]], rtol=1e-5)


@pytest.mark.parametrize("corpus", ["emodb", "crema_d"])
def test_a_version_1_model_adapts_only_to_another_corpus(corpus):
    model, table = Predictor.load(FIXTURES / "fitted_model_v1/model.npz"), demo.load(corpus)
    table = table.take(table.labels == "angry") if corpus == "emodb" else table
    plain, adapted = (model.predict(table, adapt).probabilities.argmax(axis=1) for adapt in (False, True))
    right = [(guesses == table.class_numbers(model.classes)).mean() for guesses in (plain, adapted)]
    assert right[1] == right[0] if corpus == "emodb" else right[1] > right[0] + 0.2
