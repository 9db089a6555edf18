"""What a model gains from donors, and what it must not."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, recall_score

from ser_gan import BorrowedSampler, EmotionClassifier, demo
from ser_gan.errors import InputError
from ser_gan.evaluation.experiment import ExperimentSettings
from ser_gan.jobs.augment import synthetic_rows
from ser_gan.jobs.fit import fit_model
from ser_gan.jobs.inputs import InputFiles, read_experiment
from ser_gan.jobs.predict import Labeller
from ser_gan.table_files import write_table
from tests import made_up

CLASSES = ("a", "b", "c")


def corpus(seed, speakers, classes=CLASSES, **options):
    """Too wide for a few rows to show which features tell the classes apart."""
    return made_up.target(classes, speakers, 1, 300, seed, f"corpus{seed}_", **options)


def far(table):
    return replace(table, name="donor", features=table.features * 3 - 700)


def recalls(donors, speakers=6):
    unseen = corpus(2, 200)
    found = EmotionClassifier(borrow=donors).fit(corpus(0, speakers)).predict(unseen)
    return 100 * recall_score(unseen.labels, found, average=None)


def test_a_donor_in_other_units_teaches_what_a_few_rows_cannot():
    assert recalls([far(corpus(1, 100))]).mean() > recalls([]).mean() + 15


def test_validation_drops_a_donor_whose_labels_mean_other_things():
    assert recalls([far(corpus(1, 100, ("b", "c", "a")))], 20).mean() >= recalls([], 20).mean() - 1


def test_a_class_without_a_donor_is_not_starved():
    donor = corpus(1, 100)
    assert recalls([far(donor.take(donor.labels != "c"))])[2] >= recalls([])[2] - 3


def test_borrowed_rows_are_moved_to_the_target_and_cover_every_class():
    target, donor = made_up.target(CLASSES), made_up.target(("a", "b"), speakers=50, seed=1)
    rows, labels = BorrowedSampler([far(donor)], random_state=0).fit_resample(target.features, target.labels)
    assert [rows[90:][labels[90:] == label].mean(axis=0).argmax() for label in CLASSES] == [0, 1, 2]
    assert rows[90:].mean() == pytest.approx(target.features.mean(), abs=1.5)
    with pytest.raises(InputError, match="no clip of X"):
        BorrowedSampler([target]).fit(target.features[:30], target.labels[:30])


def test_under_cross_validation_a_corpus_never_borrows_its_own_test_speakers():
    emodb = demo.load("emodb")
    model = EmotionClassifier().fit(emodb.take(emodb.speakers < "12").features, emodb.labels[emodb.speakers < "12"])
    assert not model.predictor_.about["donors"]  # an array does not say what its features are
    model = EmotionClassifier().fit(emodb.take(emodb.speakers < "12"))
    assert [name.split()[0] for name in model.predictor_.about["donors"]] == ["CREMA-D"]


@pytest.fixture(scope="module")
def own_file(tmp_path_factory):
    """Five speakers of EmoDB, as a user might bring them."""
    emodb, path = demo.load("emodb"), tmp_path_factory.mktemp("own") / "mine.parquet"
    mine = emodb.take(emodb.speakers < "12")
    labels, speakers = np.char.replace(mine.labels, "angry", "wut"), np.char.add("100", mine.speakers)
    write_table(
        path, [replace(mine, ids=np.arange(len(mine)).astype(str), labels=labels, speakers=speakers, corpus=None)]
    )
    return path


def test_the_users_speakers_leave_the_donors_and_labels_match_after_renaming(own_file):
    plain = read_experiment(InputFiles([own_file]))
    assert set(plain.donors[1].speakers) == {"12", "13", "14", "15", "16"}
    assert {donor.classes for donor in plain.donors} == {("happy", "neutral", "sad")}
    assert any(note.startswith("No donor for wut. If one means angry") for note in plain.notes)
    renamed = read_experiment(InputFiles([own_file], rename={"wut": "angry"}))
    assert [len(donor.classes) for donor in renamed.donors] == [4, 4]
    tested = read_experiment(InputFiles([own_file], test=demo.FOLDER / "crema_d.parquet"))
    assert [donor.name for donor in tested.donors] == ["EmoDB"]
    assert not read_experiment(InputFiles([own_file], borrow=["None"])).donors
    assert not read_experiment(InputFiles([own_file]), ExperimentSettings(real_only=True)).donors


def test_a_model_names_its_donors_and_is_not_scored_on_their_speakers(own_file):
    predictor = fit_model(read_experiment(InputFiles([own_file], rename={"wut": "angry"}))).predictor
    assert "Open Database License" in predictor.about["donors"][0]
    unseen = replace(crema_d := demo.load("crema_d"), speakers=None, corpus=None)
    found = Labeller(predictor).table(unseen)
    assert found.scored() == (None, {}) and "--borrow=none" in found.notes[-1]
    assert balanced_accuracy_score(crema_d.labels, found.frame.label) > 0.4


def test_generated_rows_name_their_donors(own_file):
    batch = next(synthetic_rows(read_experiment(InputFiles([own_file], borrow=["bundled"])), 2))
    assert all("CREMA-D (Cao and others, 2014; Open Database License 1.0)" in cell for cell in batch.borrowed_from)
