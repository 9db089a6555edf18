"""From a folder of recordings to a scored model and labelled new files, by the three commands."""

import csv
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, recall_score

from ser_gan import EmotionClassifier, load_model, read_table
from ser_gan.table_files import write_table
from tests import made_up
from tests.data_prep.made_up_audio import save, voice
from tests.experiments.conftest import predictions, results_in, run, run_folder

PATTERN, RENAME = "--pattern={speaker}/{label}-*", "--rename=bas:low,alt:high"
PITCHES = {"bas": 110, "alt": 260, "mid": 180}


def printed_scores(name, printed):
    """The UAR, the accuracy and the macro-F1 of one row."""
    return [
        float(cell) for cell in re.search(rf"  {name} +([\d.]+) +(?:\[.*\])? +([\d.]+) +([\d.]+)", printed).groups()
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three commands")
    for speaker in range(4):
        for take in range(3):
            for label in ("bas", "alt") if speaker < 3 else PITCHES:
                path = folder / ("corpus" if speaker < 3 else "new") / f"s{speaker}/{label}-{take}.wav"
                save(path, voice(0.6, PITCHES[label] + 5 * take + 3 * speaker))
    run(
        "__main__",
        "extract",
        "--corpus=folder",
        "--input=corpus",
        PATTERN,
        RENAME,
        "--feature_set=gemaps",
        "--output=t.parquet",
        cwd=folder,
    )
    assert "3 folds of one speaker each" in run("fit", "--target=t.parquet", "--output=m.npz", "--jobs=1", cwd=folder)
    return folder


def test_a_folder_with_a_pattern_and_a_manifest_are_scored_alike(folder):
    files = sorted(folder.glob("new/*/*"))
    lines = [f"{file.relative_to(folder)};{file.name[:3].upper()};s3\n" for file in files]
    (folder / "manifest.csv").write_text("File;Emotion;Speaker\n" + "".join(lines))
    for inputs in (("--input=new", PATTERN), ("--input=manifest.csv",)):
        printed = run("predict", "--model=m.npz", *inputs, RENAME, "--output=l.csv", "--overwrite", cwd=folder)
        assert printed_scores("model", printed) == [100] * 3 and "on the 6 inputs" in printed
        assert "lacks their labels: mid (3)" in printed
        frame = pd.read_csv(folder / "l.csv")
        assert (frame.true_label.tolist(), set(frame.speaker)) == (["high"] * 3 + ["low"] * 3 + ["mid"] * 3, {"s3"})
        np.testing.assert_allclose(
            frame[["p_high", "p_low"]], load_model(folder / "m.npz").predict_proba(files), atol=1e-6
        )
    assert not list(folder.glob("*.png"))


def test_a_long_recording_is_cut_by_default_and_drawn(folder):
    save(folder / "long.wav", np.r_[voice(16, 110), np.zeros(128_000), voice(9, 260)])
    assert "Drew over time.timeline.png" in run(
        "predict", "--model=m.npz", "--input=long.wav", "--output=over time.csv", cwd=folder
    )
    rows = list(csv.DictReader((folder / "over time.csv").read_text().splitlines()))
    assert [row["label"] for row in rows] == ["low"] * 4 + [""] * 2 + ["high"] * 2
    assert (rows[4]["p_low"], rows[4]["start"], rows[-1]["end"]) == ("", "16.000", "33.000")
    assert (folder / "over time.timeline.png").read_bytes().startswith(b"\x89PNG")
    (whole,) = predictions(folder / "m.npz", "long.wav", "--segment_seconds=0")
    assert "start" not in whole


@pytest.mark.parametrize("keep", ["best", "real-only"])
def test_fits_figures_follow_from_its_predictions_and_its_model_is_pythons(keep, tmp_path, monkeypatch):
    table = made_up.target(gap=1.5, per_speaker=5)
    write_table(tmp_path / "t.parquet", [table.take(np.random.default_rng(0).random(200) < 0.9)])
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('TensorFlow was loaded')")
    printed = run("fit", "--target=t.parquet", "--output=m.npz", f"--keep={keep}", "--jobs=2", cwd=tmp_path)

    held_out = pd.read_csv(run_folder(tmp_path / "runs") / "tables/predictions.csv")
    truth, labels, table = held_out.true_label, held_out.label, read_table(tmp_path / "t.parquet")
    assert sorted(zip(held_out.id, truth, strict=True)) == sorted(zip(table.ids, table.labels, strict=True))
    recalls = np.mean(
        [recall_score(rows.true_label, rows.label, average=None) for _, rows in held_out.groupby("fold")], axis=0
    )
    expected = [recalls.mean(), accuracy_score(truth, labels), f1_score(truth, labels, average="macro")]
    assert printed_scores(keep, printed) == pytest.approx(100 * np.array(expected), abs=0.006)
    for name, counts, recall in zip(table.classes, confusion_matrix(truth, labels), recalls, strict=True):
        assert f"{name} {' '.join(map(str, counts))} {100 * recall:.2f}" in " ".join(printed.split())
    scores = results_in(tmp_path / "runs")["facts"]["fitting"]["scores"]
    assert scores[keep]["interval"][0] < scores[keep]["uar"] < scores[keep]["interval"][1]
    assert "Chance is 25.00" in printed and "adapted to each speaker" in printed

    fitted, saved = EmotionClassifier(keep).fit(table), load_model(tmp_path / "m.npz")
    np.testing.assert_array_equal(fitted.predict_proba(table), saved.predict_proba(table))


def test_scores_on_training_speakers_are_said_to_flatter(folder):
    flags = ("--model=m.npz", "--output=seen.csv", "--overwrite", RENAME, PATTERN)
    assert "trained on speakers named s0, s1, s2" in run("predict", *flags, "--input=corpus", cwd=folder)
    assert "flatter" not in run("predict", *flags, "--input=new", cwd=folder)


def test_workers_that_stop_halfway_through_a_file_end_quietly(folder):
    save(folder / "talk.flac", voice(12))
    (folder / "spans.csv").write_text(
        "file,start,end\n" + "".join(f"talk.flac,{n / 2},{n / 2 + 0.5}\n" for n in range(10))
    )
    assert "10 rows" in run("predict", "--model=m.npz", "--input=spans.csv", "--output=spans out.csv", cwd=folder)
