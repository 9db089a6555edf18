"""compare, augment, fit and predict, from the command line."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ser_gan.table_files import read_table, write_table
from tests import made_up
from tests.experiments.conftest import (
    NAMED,
    ODD_LABELS,
    TINY_GAN,
    TINY_SAHU,
    refusal,
    results_in,
    run,
    run_folder,
    tiny_classifiers,
)


def test_compare_pairs_every_method_with_the_best_real_only_one(tables, tmp_path):
    flags = (
        *NAMED,
        *TINY_GAN,
        *TINY_SAHU,
        *tiny_classifiers("cross_real", "cross_real_syn"),
        "--repeats=1",
        "--jobs=1",
    )
    printed = run(
        "compare", *flags, "--test=test.arff", "--labelled_per_class=8,all", f"--out_dir={tmp_path}", cwd=tables
    )
    assert "CycleGAN augmentation" in printed.split("\n\n")[-1]
    rows = results_in(tmp_path)["rows"]
    assert {row["sampler"] for row in rows} == {
        None,
        "smote",
        "mixup",
        "noise",
        "aae",
        "cgan",
        "mean_shift",
        "cyclegan",
    }
    best = {(row["labelled_per_class"], row["test_scaling"]): row["uar_mean"] for row in rows if "gain" not in row}
    assert len(best) == 4
    assert {(row["labelled_per_class"], len(row["uar_folds"][0])) for row in rows} == {(8, 5), (None, 1)}
    assert "8 labelled rows per class, over 5 draws" in printed
    for row in filter(lambda row: "gain" in row, rows):
        assert row["gain"]["points"] == pytest.approx(
            row["uar_mean"] - best[row["labelled_per_class"], row["test_scaling"]]
        )
    assert {path.stem for path in run_folder(tmp_path).glob("figures/*")} == {"forest_plot", "learning_curve"}


def test_a_partly_labelled_corpus_is_self_labelled_without_its_test_speakers(tmp_path):
    corpus = made_up.target(("a", "b", "other"), per_speaker=8)
    labels = np.where((np.arange(240) % 24 < 6) | (corpus.labels == "other"), corpus.labels, "")
    write_table(tmp_path / "part.csv", [replace(corpus, labels=labels)])
    flags = ("--target=part.csv", "--source=part.csv", "--emotions=a,b", *TINY_GAN)
    printed = run(
        "compare",
        *flags,
        "--jobs=1",
        "--methods=noise",
        "--labelled_per_class=6,9",
        "--repeats=1",
        *tiny_classifiers("real", "real_syn"),
        cwd=tmp_path,
    )
    printed, results = " ".join(printed.split()), results_in(tmp_path / "runs")
    assert "the source is the target's own corpus" in printed and "with no GAN, give" in printed
    assert "80 source rows are left out" in printed
    assert [fold["source_rows"] for fold in results["facts"]["comparison"]["folds"]] == [8 * 16] * 5
    assert {row["sampler"] for row in results["rows"]} == {None, "noise", "self_training", "cyclegan"}
    assert "Self-labelling" not in run("augment", *flags, "--noself_label", "--output=rows.csv", cwd=tmp_path)


def test_the_source_gets_the_speakers_that_were_joined_to_the_same_file(tmp_path):
    corpus = made_up.target(("a", "b"))
    write_table(tmp_path / "features.csv", [replace(corpus, labels=None, speakers=None)])
    rows = zip(corpus.ids, np.where(np.arange(60) % 6 < 2, corpus.labels, ""), corpus.speakers, strict=True)
    (tmp_path / "labels.csv").write_text("\n".join(map(",".join, [("id", "label", "speaker"), *rows])))
    flags = ("--target=features.csv", "--target_labels=labels.csv", "--source=./features.csv", *TINY_GAN)
    printed = run("augment", *flags, "--output=rows.csv", cwd=tmp_path)
    assert "Self-labelling is on" in printed and "no speaker" not in printed


def test_augment_writes_marked_rows_in_the_original_units(tables, tmp_path):
    flags = (*NAMED, *TINY_GAN, f"--out_dir={tmp_path}")
    run("augment", *flags, f"--output={tmp_path}/synthetic.csv", cwd=tables)
    synthetic, target = read_table(tmp_path / "synthetic.csv"), read_table(tables / "target.parquet")
    assert (synthetic.classes, synthetic.class_sizes.tolist(), synthetic.synthetic.all()) == (
        ODD_LABELS,
        [60] * 3,
        True,
    )
    for label in ODD_LABELS:
        made, real = (table.features[table.labels == label].mean(axis=0) for table in (synthetic, target))
        np.testing.assert_allclose(made, real, atol=2)
    assert "--overwrite" in refusal("augment", *flags, f"--output={tmp_path}/synthetic.csv", cwd=tables)
    assert "also an input" in refusal("augment", *flags, "--output=source.csv", "--overwrite", cwd=tables)


@pytest.fixture(scope="module")
def model(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    printed = run(
        "fit",
        *NAMED,
        *TINY_GAN,
        "--keep=augmented",
        "--jobs=1",
        f"--out_dir={folder}",
        f"--output={folder}/m.npz",
        cwd=tables,
    )
    assert "training won by" in printed
    return folder / "m.npz"


def predictions(model, table, *flags):
    return list(
        csv.DictReader(run("predict", f"--model={model}", f"--input={table}", *flags, cwd=model.parent).splitlines())
    )


def test_a_row_gets_the_same_answer_alone_and_in_any_column_order(model, tables, tmp_path):
    test = read_table(tables / "test.arff")
    together = predictions(model, tables / "test.arff")
    assert np.mean([row["label"].lstrip("'") for row in together] == test.labels) > 0.85
    assert sum(float(together[0][f"p_{label}"]) for label in ODD_LABELS) == pytest.approx(1, abs=1e-5)
    write_table(tmp_path / "one.csv", [test.take(np.array([5])).with_features(test.feature_names[::-1])])
    assert predictions(model, tmp_path / "one.csv") == [together[5]]
    assert "at least 40 rows" in refusal(
        "predict", f"--model={model}", "--input=one.csv", "--adapt_scaling", cwd=tmp_path
    )


def test_a_model_of_unknown_origin_refuses_audio(model, tmp_path):
    assert "--feature_set and --sample_rate" in refusal("predict", f"--model={model}", "--input=a.wav", cwd=tmp_path)


def test_from_audio_to_labels_for_an_unseen_speaker(shared_data, tmp_path):
    (tmp_path / "unseen").mkdir()
    for file in (shared_data / "audio" / "emodb").rglob("16*[WT]?.wav"):
        shutil.copy(file, tmp_path / "unseen")
    emodb = read_table(shared_data / "features" / "emodb.parquet")
    write_table(tmp_path / "emodb.parquet", [emodb.take(emodb.speakers != "16")])
    recipe = ("--feature_set=emobase2010", "--sample_rate=16000")
    run("fit", "--target=emodb.parquet", "--emotions=Angry, SAD", *TINY_GAN, *recipe, "--output=m.npz", cwd=tmp_path)
    rows = predictions(tmp_path / "m.npz", tmp_path / "unseen")
    assert len(rows) > 20
    assert [row["label"] for row in rows] == [{"W": "angry", "T": "sad"}[row["id"][-6]] for row in rows]
    assert predictions(tmp_path / "m.npz", rows[3]["id"]) == [rows[3]]
