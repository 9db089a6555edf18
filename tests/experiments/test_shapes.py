"""Tables of awkward shapes, through a user's whole job."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from ser_gan.table_files import read_table, write_table
from tests import made_up
from tests.experiments.conftest import TINY_GAN, predictions, results_in, run, tiny_classifiers


def twelve_classes():
    """88 features, a class of 3 rows, a feature that only one fold's test speakers vary, and an outlier."""
    table = made_up.target(tuple("abcdefghijkl"), per_speaker=2, width=88, gap=8)
    table.features[~np.isin(table.speakers, ["s00", "s02", "s05"]), 20] = 1
    table.features[30, 21] = 1e30
    return table.take((table.labels != "l") | np.isin(np.arange(240), [11, 35, 59]))


def two_classes():
    """6,373 features, and 100 rows of one class to each of the other."""
    table = made_up.target(("a", "b"), speakers=5, per_speaker=100, width=6373)
    table.features[table.labels == "b", :2000] += 30
    return table.take((table.labels == "a") | (np.arange(1000) % 200 == 1))


@pytest.mark.parametrize("make", [twelve_classes, two_classes])
def test_it_is_scored_augmented_fitted_and_predicted(make, tmp_path):
    table = make()
    table = replace(table, sessions=np.isin(table.speakers, ["s00", "s05", "s02"]).astype(int).astype(str))
    write_table(tmp_path / "target.parquet", [table])
    write_table(tmp_path / "source.parquet", [made_up.source(width=len(table.feature_names))])
    flags = ("--target=target.parquet", "--source=source.parquet", *TINY_GAN, "--generator_updates=1")

    run(
        "exp2_within",
        *flags,
        "--jobs=1",
        "--lambda_cls=2",
        "--repeats=1",
        *tiny_classifiers("real", "syn", "real_syn"),
        cwd=tmp_path,
    )
    rows = results_in(tmp_path / "runs")["rows"]
    constant_answer = 100 / len(table.classes)
    assert {row["condition"]: row["uar_mean"] > constant_answer + 25 for row in rows} == dict.fromkeys(
        ["real", "control", "linear", "syn", "real+syn"], True
    )
    assert next(row["uar_mean"] for row in rows if row["condition"] == "linear") > 75

    run("fit", *flags, "--jobs=1", "--keep=augmented", "--output=model.npz", cwd=tmp_path)
    predicted = predictions(tmp_path / "model.npz", "target.parquet")
    assert balanced_accuracy_score(table.labels, [row["label"] for row in predicted]) > 0.95

    run("augment", *flags, "--rows_per_class=2", "--output=synthetic.parquet", cwd=tmp_path)
    assert read_table(tmp_path / "synthetic.parquet").class_sizes.tolist() == [2] * len(table.classes)
