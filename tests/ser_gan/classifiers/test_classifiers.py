"""How classifiers weigh rows, choose C and keep their repeats apart."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from ser_gan.classifiers import Linear, NeuralNet, Svm, svm
from ser_gan.classifiers.base import TrainingSet, best_on_validation
from ser_gan.models import training
from ser_gan.runtime.training_run import TrainingRun
from tests import made_up

LABELS = np.tile([0, 0, 0, 0, 1], 30)
ROWS = (np.random.default_rng(0).normal(size=(150, 3)) + LABELS[:, None]).astype(np.float32)
DATA = TrainingSet(ROWS, LABELS, np.arange(150) // 25, 2)


def probabilities(classifier, data):
    return classifier.probabilities(classifier.train(data, 0, TrainingRun(), lambda predict: {}), ROWS)


def test_validation_holds_out_each_speaker_once_and_trains_on_the_rest():
    data = replace(DATA, labels=DATA.groups)
    splits = [(set(trained), set(held_out)) for _, trained, _, held_out in data.validation_splits()]
    assert all(trained == set(range(6)) - held_out for trained, held_out in splits)
    assert sorted(speaker for _, held_out in splits for speaker in held_out) == list(range(6))


def test_the_choice_with_the_best_uar_wins_and_not_the_most_accurate():
    def predict_each(rows, labels, unseen):
        return np.zeros(len(unseen), int), (unseen.mean(axis=1) > 0).astype(int), np.ones(len(unseen), int)

    assert best_on_validation(DATA, (1, 2, 3), predict_each) == 2


@pytest.mark.parametrize(("wrong", "chosen"), [(4, 2), (12, 3)])
def test_a_cautious_choice_leaves_the_middle_only_for_a_clear_gain(wrong, chosen):
    """With six speakers the bar is 6 / sqrt(6) deviations, so a gain needs more than six rows of one class."""
    data = replace(DATA, rows=np.column_stack([LABELS, np.arange(150)]).astype(np.float32))

    def predict_each(rows, labels, unseen):
        right = (unseen[:, 0] > 0).astype(int)
        spoiled = right.copy()
        spoiled[np.flatnonzero(right == 0)[: wrong // 3]] = 1
        return 0 * right, spoiled, right

    assert best_on_validation(data, (1, 2, 3), predict_each, cautious=True) == chosen
    assert best_on_validation(data, (1, 2, 3), predict_each) == 3


def test_linear_balances_classes_weighs_synthetic_rows_and_leaves_real_ones_unclipped():
    rows = ROWS.copy()
    rows[0, 0] = 100
    data = replace(DATA, rows=rows, groups=DATA.groups[:50])
    weights = np.where(LABELS, 2.5, 0.625) * np.where(np.arange(150) < 50, 1, 0.3 * 50 / 100)
    expected = LogisticRegression(C=0.5, tol=1e-8).fit(rows, LABELS, weights).predict_proba(ROWS)
    np.testing.assert_allclose(probabilities(Linear((0.5,), 0.3), data)[0], expected, atol=0.01)


@pytest.mark.parametrize("most_kernel_rows", [10, 1000])
def test_the_svm_balances_classes_with_or_without_a_stored_kernel(most_kernel_rows, monkeypatch):
    monkeypatch.setattr(svm, "MOST_KERNEL_ROWS", most_kernel_rows)
    expected = SVC(C=10, gamma=1 / 3, class_weight="balanced").fit(ROWS, LABELS).predict(ROWS)
    assert probabilities(Svm((10,)), DATA)[0].argmax(axis=1).tolist() == expected.tolist()


def test_each_repeat_has_its_own_batches_and_predicts_with_its_own_weights(monkeypatch):
    batches, run_step = [], training.Trainable.run_step
    monkeypatch.setattr(training.Trainable, "run_step", lambda *given: batches.append(given[3]) or run_step(*given))
    network = NeuralNet(replace(made_up.NETWORK, epochs=1), 2)
    learned = network.train(DATA, 0, TrainingRun(), lambda predict: {})
    assert not np.array_equal(*batches[0])
    for repeat, found in enumerate(network.probabilities(learned, ROWS)):
        hidden = ROWS @ learned[f"network{repeat}/kernel0"] + learned[f"network{repeat}/bias0"]
        logits = np.maximum(hidden, 0.2 * hidden) @ learned[f"network{repeat}/kernel1"]
        np.testing.assert_allclose(found, softmax(logits + learned[f"network{repeat}/bias1"], axis=1), atol=1e-5)
