"""Scaling, shuffling, Eq. 4.1, UAR and intervals, against values worked out by hand."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from ser_gan.classifiers import metrics
from ser_gan.evaluation.intervals import Gain, paired_gain
from ser_gan.runtime.randomness import Shuffled
from ser_gan.samplers.prior import draw_prior, nearest_component
from ser_gan.tables.overlap import overlap, ranking
from ser_gan.tables.scaling import Scaler, class_moments, moments, self_scaled, without_tails


def test_overlap_and_ranking_by_hand():
    first = np.array([[0, 1, 5, 0], [2, 3, 5, 4]], np.float32)  # means 1 2 5 2, variances 1 1 0 4
    second = np.array([[3, 1, 5, 1], [5, 3, 5, 9]], np.float32)  # means 4 2 5 5, variances 1 1 0 16
    values = overlap(moments(first), moments(second))
    assert values.tolist() == [9 / 2, 0, 0, 9 / 20]
    assert ranking(values).tolist() == [0, 3, 1, 2]
    assert ranking(np.array([np.nan, 1, 2])).tolist() == [2, 1, 0]


@pytest.mark.parametrize(("kind", "expected"), [("minmax", [0, 1]), ("zscore", [-1, 1])])
def test_a_constant_column_maps_to_zero_and_back(kind, expected):
    rows = np.array([[2, 0.1], [6, 0.1]], np.float32)
    scaler = Scaler.fit(rows, kind)
    assert scaler.scale(rows).T.tolist() == [expected, [0, 0]]
    assert scaler.scale(np.array([[2, 99]], np.float32))[0, 1] == 0
    np.testing.assert_array_equal(scaler.unscale(scaler.scale(rows) + np.array([0, 3])), rows)


def test_moments_in_blocks_equal_numpys_even_with_an_outlier():
    random = np.random.default_rng(0)
    rows, labels = random.normal(1000, 1, (900, 700)).astype(np.float32), random.integers(2, size=900)
    rows[5, 0] = 1e30
    for label, measured in enumerate(class_moments(rows, labels)):
        members = rows[labels == label].astype(float)
        np.testing.assert_allclose(measured, [members.mean(axis=0), members.std(axis=0)], rtol=1e-9)
    assert abs(Scaler.fit(rows).scale(rows)).max() < 30
    assert np.isfinite(Scaler.fit(rows[6:]).scale(rows) ** 2).all()


@pytest.mark.parametrize(("rows", "size"), [(3, 8), (10, 4), (12, 12)])
def test_each_pass_holds_every_row_once_from_any_starting_point(rows, size):
    stream = np.concatenate([Shuffled(np.arange(rows), "seed").batch(step, size) for step in range(rows)])
    assert (np.sort(stream.reshape(size, rows)) == np.arange(rows)).all()
    np.testing.assert_array_equal(stream, Shuffled(np.arange(rows), "seed").span(0, rows * size))
    assert len(np.unique(stream.reshape(size, rows), axis=0)) > 1


def test_uar_and_confusion_leave_out_an_absent_class():
    labels, predictions = np.array([0, 0, 0, 0, 2]), np.array([0, 1, 1, 2, 2])
    assert metrics.uar(labels, predictions) == 62.5
    np.testing.assert_equal(metrics.confusion(labels, predictions, 3), [[25, 50, 25], [np.nan] * 3, [0, 0, 100]])


def test_the_gain_is_the_difference_of_mean_uars():
    random = np.random.default_rng(0)
    labels, a, b = random.choice(3, (3, 300), p=[0.6, 0.3, 0.1])
    speakers = random.integers(10, size=300)
    folds = speakers % 3
    uars = [np.mean([balanced_accuracy_score(labels[folds == f], p[folds == f]) for f in range(3)]) for p in (a, b)]
    gain = paired_gain((a == labels) * 1.0 - (b == labels), labels, folds, speakers)
    assert gain.points == pytest.approx(100 * (uars[0] - uars[1]))
    assert gain.low < gain.points < gain.high


def test_the_interval_follows_speakers_and_not_rows():
    per_speaker = np.random.default_rng(1).normal(0, 0.1, 10)
    speakers, labels = np.repeat(np.arange(10), 200), np.arange(2000) % 2
    gain = paired_gain(per_speaker[speakers], labels, 0 * labels, speakers)
    students = 2.262 * 100 * per_speaker.std(ddof=1) / 10**0.5
    assert (gain.high - gain.low) / 2 == pytest.approx(students, rel=0.1)
    assert paired_gain(np.ones(2000), labels, 0 * labels, 0 * speakers).low == -np.inf


def test_the_prior_lies_on_a_circle():
    points = draw_prior(np.full(20_000, 1), 4, np.random.default_rng(0))
    np.testing.assert_allclose(points.mean(axis=0), [0, 10], atol=0.1)
    np.testing.assert_allclose(points.var(axis=0), [1, 10], rtol=0.05)
    assert nearest_component(np.array([[9, -1], [1, 5], [-3, 0], [0, -8]]), 4).tolist() == [0, 1, 2, 3]


def test_each_fold_weighs_the_same_however_many_classes_it_tests():
    labels, folds = np.array([0, 1, 0, 1, 2, 3]), np.array([0, 0, 1, 1, 1, 1])
    assert paired_gain(1.0 * (folds == 0), labels, folds, folds).points == pytest.approx(50)


def test_a_gain_that_no_choice_of_speakers_changes_has_no_width():
    """Class 0 gains all, and is in both folds. Class 1 gains nothing, and is in one. Speakers differ in size."""
    speakers = np.repeat(np.arange(4), [4, 8, 12, 40])
    labels = np.tile([0, 1, 0, 0], 16)
    gain = paired_gain(1.0 * (labels == 0), labels, np.tile([0, 0, 1, 1], 16), speakers)
    assert (gain.points, gain.low, gain.high) == pytest.approx((75, 75, 75))


def test_with_few_speakers_the_interval_is_as_wide_as_students_and_repeats():
    per_speaker = np.random.default_rng(1).normal(0, 0.1, 8)
    speakers = np.arange(8)
    gain, again = (paired_gain(per_speaker, 0 * speakers, 0 * speakers, speakers) for _ in range(2))
    means = 100 * np.random.default_rng(2).choice(per_speaker, (200_000, 8)).mean(axis=1)
    tail = 0.005738  # the normal tail beyond sqrt(8 / 7) times 2.3646, Student's t with 7 degrees of freedom
    assert gain.high - gain.low == pytest.approx(np.ptp(np.quantile(means, [tail, 1 - tail])), rel=0.03)
    assert gain == again
    assert str(Gain(1, -2.5, 3)) == "+1.00 [-2.50, +3.00]"


def test_an_outlier_in_another_class_leaves_a_classs_moments_exact():
    rows = np.array([[1e30], [1], [3]], np.float32)
    assert class_moments(rows, np.array([0, 1, 1]))[1].tolist() == [[2], [1]]


def test_scaling_by_itself_and_clipping_work_at_both_ends():
    rows = np.array([[2], [6]], np.float32)
    assert self_scaled(rows, "minmax").tolist() == [[0], [1]]
    assert Scaler.fit(rows).scale(np.array([[-1e30], [1e30]])).tolist() == [[-1e6], [1e6]]
    assert without_tails(np.array([-9, -2, 9])).tolist() == [-3, -2, 3]
