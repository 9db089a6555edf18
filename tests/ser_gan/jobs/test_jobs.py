"""What `fit`, `augment` and `predict` do, called from Python."""

from dataclasses import replace

import numpy as np
import pytest

from ser_gan.classifiers.predictor import Predictor
from ser_gan.errors import InputError
from ser_gan.evaluation.batching import side_by_side
from ser_gan.evaluation.experiment import Experiment, ExperimentSettings
from ser_gan.jobs.augment import synthetic_rows
from ser_gan.jobs.fit import fit_model, recipe_for
from ser_gan.jobs.inputs import InputFiles, read_experiment
from ser_gan.jobs.predict import Labeller
from ser_gan.presets import FAST
from ser_gan.table_files import write_table
from ser_gan.tables import folds
from ser_gan.tables.pooling import pooled
from tests import made_up

SETTINGS = ExperimentSettings(replace(FAST, gan=made_up.GAN))
TARGET, SOURCE = made_up.target(("a", "b"), gap=6), made_up.source()


def test_from_files_to_labels_without_writing_or_printing_anything_else(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    new = made_up.target(("a", "b"), gap=6, seed=3, prefix="t")
    for name, table in {"target.csv": TARGET, "source.csv": SOURCE, "new.csv": replace(new, labels=None)}.items():
        write_table(name, [table])
    fitted = fit_model(read_experiment(InputFiles(["target.csv"], source="source.csv"), SETTINGS))
    assert (fitted.kept, fitted.score.mean) == ("real-only", 100)
    fitted.predictor.save("model.npz")
    assert Labeller(Predictor.load("model.npz")).files(["new.csv"]).frame.label.tolist() == new.labels.tolist()
    assert len(list(tmp_path.iterdir())) == 4 and not capfd.readouterr().out


def test_synthetic_rows_are_marked_and_numbered_through():
    batches = list(synthetic_rows(Experiment(TARGET, SOURCE, None, TARGET.classes, SETTINGS), 2))
    assert [(each.ids.tolist(), each.classes, each.is_made.all()) for each in batches] == [
        (["synthetic_0", "synthetic_1"], ("a",), True),
        (["synthetic_2", "synthetic_3"], ("b",), True),
    ]


def with_copies(table):
    """Each copy has an id of its own and names no speaker, so only `copy_of` ties it to its row."""
    copies = replace(table, ids=np.char.add("copy of ", table.ids), features=table.features + 1, copy_of=table.ids)
    return replace(pooled([table, replace(copies, speakers=None)]), origins=None)


def test_a_copy_goes_wherever_its_row_goes_and_is_never_tested_on():
    table = with_copies(TARGET)
    made = folds.cross_validation(table, table.classes, table)
    assert sorted(np.concatenate([fold.test.ids for fold in made])) == sorted(TARGET.ids)
    for fold in (made[0], folds.with_fewer_labels(made[0], 4), *folds.validation_folds(made[0], 3)):
        assert not fold.train.is_made.any()
        assert fold.copies.copy_of.tolist() == fold.train.ids.tolist()
    assert folds.with_fewer_labels(made[0], 4).train.class_sizes.tolist() == [4, 4]
    assert set(made[0].source.copy_of) == {"", *made[0].train.ids}


def test_a_model_learns_from_copies_unless_it_is_real_only():
    """Only the copies tell the classes apart, and only by the last feature."""
    table = with_copies(made_up.target(("a", "b"), gap=0))
    table.features[table.is_made, -1] += np.where(table.labels[table.is_made] == "b", 150, -150)
    weight = {}
    for keep in ("best", "real-only"):
        experiment = Experiment(table, SOURCE, None, table.classes, SETTINGS)
        predictor = fit_model(experiment, recipe=recipe_for(experiment, keep)).predictor
        weight[keep] = predictor.arrays["corpus0/weights"][1, -2]
    assert weight["best"] > 3 * abs(weight["real-only"])


def test_tasks_share_each_batch_and_a_refusal_comes_before_any():
    batches = []

    def runner(conditions, later=()):
        batches.append(conditions)
        return {each: each.upper() for each in conditions}

    def refusing(run):
        raise InputError("bad")

    tasks = [lambda run: run(["a"])["a"] + run(["c"])["c"], lambda run: run(["b"])]
    assert side_by_side(tasks, runner) == ["AC", {"b": "B"}]
    with pytest.raises(InputError):
        side_by_side([*tasks, refusing], runner)
    assert batches == [["a", "b"], ["c"]]
