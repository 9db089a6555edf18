"""Logistic regression that is drawn toward a prior."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from ser_gan.classifiers.prior import completed, regression_from


def problem(seed):
    random, labels = np.random.default_rng(seed), np.arange(60) % 3
    rows = (random.normal(size=(60, 8)) + np.eye(8)[labels]).astype(np.float32)
    return rows, labels, random.uniform(0.5, 2, 60)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_prior_of_zero_it_is_scikit_learns_regression(seed):
    rows, labels, weights = problem(seed)
    expected = LogisticRegression(C=0.1, tol=1e-8).fit(rows, labels, weights)
    found = regression_from(np.zeros((3, 8)), rows, labels, weights, 0.1)
    np.testing.assert_allclose(found, np.c_[expected.coef_, expected.intercept_], atol=0.02)


def test_it_stays_at_the_prior_under_a_small_c_and_leaves_a_wrong_one_under_a_large():
    rows, labels, weights = problem(0)
    wrong = -np.eye(3, 8)
    np.testing.assert_allclose(regression_from(wrong, rows, labels, weights, 1e-5)[:, :-1], wrong, atol=0.01)
    assert (regression_from(wrong, rows, labels, weights, 10).diagonal() > 0).all()


def test_an_ignored_direction_moves_no_logit():
    rows, labels, weights = problem(0)
    found = regression_from(np.zeros((3, 8)), rows, labels, weights, 1, ignored=100 * np.eye(8)[:1])
    assert abs(found[:, 0]).max() < 0.01 < found[1, 1]


def test_a_class_without_a_donor_starts_as_the_class_that_it_is_taken_for():
    prior = np.array([[9.0, 0], [np.nan, np.nan], [0, 9]])
    filled = completed(prior, np.array([[0.0, 5], [0, 5], [0, 5], [5, 0]]), np.ones(4, int))
    np.testing.assert_allclose(filled, [[9, 0], [2.25, 6.75], [0, 9]], atol=1e-6)
