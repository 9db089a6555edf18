"""One battery of checks for every sampler."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from imblearn.base import is_sampler
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks
from sklearn import config_context
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate

import ser_gan
from ser_gan.errors import InputError
from ser_gan.samplers.feasible import FeasibleRows
from tests import made_up

TABLE = made_up.target(("a", "b", "c"))
TABLE = TABLE.take((TABLE.labels != "c") | (np.arange(90) < 60))
X, Y, SOURCE = TABLE.features, TABLE.labels, made_up.source(100).features
SMALL = {
    "cyclegan": {"preset": made_up.GAN},
    "aae": {"preset": made_up.AAE},
    "cgan": {"preset": made_up.CGAN, "autoencoder": made_up.AAE},
    "self_training": {"source": np.where(np.arange(12) == 5, 7, made_up.target(("a", "b", "c"), seed=2).features)},
}
SMALL["borrowed_cyclegan"] = SMALL["cyclegan"]
GIVEN = {"source": SOURCE, "donors": [made_up.target(("a", "b", "c"), seed=5)]}
SAMPLERS = [
    kind(**{key: GIVEN[key] for key in kind().get_params() if key in GIVEN} | SMALL.get(name, {}))
    for name, kind in ser_gan.SAMPLERS.items()
]


@pytest.fixture(params=SAMPLERS, ids=lambda sampler: type(sampler).__name__)
def sampler(request):
    return clone(request.param).set_params(random_state=0)


def test_every_sampler_is_exported_and_lists_its_parameters(sampler):
    assert getattr(ser_gan, type(sampler).__name__) is type(sampler)
    assert not [name for name in sampler.get_params() if name not in type(sampler).__doc__.partition("Parameters")[2]]


def test_new_rows_follow_the_given_ones_in_their_units_and_near_their_class(sampler):
    rows, labels = sampler.fit_resample(X, Y)
    np.testing.assert_array_equal(rows[:80], X)
    assert labels[:80].tolist() == Y.tolist()
    assert Counter(labels.tolist()) == {"a": 60, "b": 60, "c": 60}
    assert rows.dtype == np.float32
    assert rows[80:].mean() == pytest.approx(X.mean(), abs=5)
    assert [rows[80:][labels[80:] == label].mean(axis=0).argmax() for label in "abc"] == [0, 1, 2]


def test_data_frames_and_integer_labels(sampler):
    frame = pd.DataFrame(X.astype(float), columns=made_up.names(), index=np.arange(80)[::-1])
    series = pd.Series(np.array([10, 2, -1])[np.searchsorted(list("abc"), Y)], name="emotion", dtype="category")
    if "donors" in sampler.get_params():
        sampler.donors = [made_up.target(("10", "2", "-1"), seed=5)]
    rows, labels = sampler.fit_resample(frame, series)
    assert (list(rows.columns), labels.name, labels.dtype) == (list(frame.columns), "emotion", series.dtype)
    assert rows[80:].groupby(labels[80:], observed=True).mean().idxmax(axis=1).to_dict() == {
        10: "f0",
        2: "f1",
        -1: "f2",
    }


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [("auto", [30, 30, 30]), ({"a": 35, "c": 21}, [35, 30, 21]), (lambda y: {"b": 200}, [30, 200, 20])],
)
def test_sampling_strategies(sampler, strategy, expected):
    _, labels = sampler.set_params(sampling_strategy=strategy).fit_resample(X, Y)
    assert np.unique(labels, return_counts=True)[1].tolist() == expected


def test_the_seed_decides_the_rows_and_saving_keeps_them(sampler, tmp_path):
    def rows(fitted):
        return np.concatenate([batch for batch, _ in fitted.sample(5)])

    first = rows(sampler.set_params(sampling_strategy={"c": 25}).fit(X, Y))
    sampler.save(tmp_path / "sampler.npz")
    loaded = type(sampler).load(tmp_path / "sampler.npz")
    np.testing.assert_array_equal(rows(loaded), first)
    np.testing.assert_array_equal(loaded.fit_resample(X, Y)[0], clone(sampler).fit_resample(X, Y)[0])
    assert not np.array_equal(rows(clone(sampler).set_params(random_state=np.random.RandomState(1)).fit(X, Y)), first)


def test_a_tiny_class_a_constant_column_and_an_outlier(sampler):
    rows, labels = X.copy(), np.where(np.arange(80) == 0, "c", np.where(Y == "c", "a", Y))
    rows[:, 5], rows[3, 6] = 7, 1e30
    resampled, _ = sampler.fit_resample(rows, labels)
    assert np.isfinite(resampled).all()
    assert (resampled[:, 5] == 7).all()


def test_bad_input_is_refused(sampler):
    with pytest.raises(NotFittedError):
        next(sampler.sample())
    with pytest.raises(ValueError, match="only one class"):
        sampler.fit(X, ["a"] * 80)
    with pytest.raises(ValueError, match="NaN"):
        sampler.fit(X * np.nan, Y)
    with pytest.raises(ValueError, match="continuous"):
        sampler.fit(X, X[:, 0])


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_sampler_get_feature_names_out,
        estimator_checks.check_sampler_get_feature_names_out_pandas,
        estimator_checks.check_samplers_2d_target,
        estimator_checks.check_samplers_fit_resample,
        estimator_checks.check_samplers_one_label,
        estimator_checks.check_samplers_pandas,
        estimator_checks.check_samplers_preserve_dtype,
        estimator_checks.check_samplers_sampling_strategy_fit_resample,
    ],
)
def test_imbalanced_learns_own_checks_of_the_shared_interface(check):
    sampler = ser_gan.NoiseSampler(sampling_strategy="auto", random_state=0)
    assert is_sampler(sampler)
    check("NoiseSampler", sampler)


@pytest.mark.parametrize("routing", [False, True])
def test_in_a_pipeline_under_grid_search(sampler, routing):
    """A classifier that always names its largest class shows which rows reached it."""
    pipeline = make_pipeline(sampler, DummyClassifier())
    name = f"{pipeline.steps[0][0]}__sampling_strategy"
    search = GridSearchCV(
        pipeline,
        {name: [{"b": 99}, {"c": 99}]},
        cv=GroupKFold(2),
        scoring=lambda fitted, rows, labels: (fitted.predict(rows) == "c").mean(),
        error_score="raise",
    )
    with config_context(enable_metadata_routing=routing):
        search.fit(X, Y, groups=TABLE.speakers)
    assert search.cv_results_["mean_test_score"].tolist() == [0, 1]
    assert search.best_estimator_[-1].class_prior_ == pytest.approx(np.array([30, 30, 99]) / 159)


def test_under_metadata_routing_a_sampler_gets_each_training_rows_speaker(monkeypatch):
    seen, learn = [], ser_gan.NoiseSampler.learn
    monkeypatch.setattr(ser_gan.NoiseSampler, "learn", lambda self, rows: seen.append(rows) or learn(self, rows))
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(ser_gan.NoiseSampler(), DummyClassifier())
        cross_validate(pipeline, X, Y, cv=GroupKFold(2), params={"groups": TABLE.speakers}, error_score="raise")
    expected = [TABLE.speakers[train].tolist() for train, _ in GroupKFold(2).split(X, Y, TABLE.speakers)]
    assert [table.speaker_names.tolist() for table in seen] == expected


def test_rows_without_a_label_pass_through_and_teach_nothing(sampler):
    blank = np.arange(80) % 8 == 0
    rows, labels = sampler.fit_resample(X, np.where(blank, "", Y))
    assert (labels == "").sum() == blank.sum()
    np.testing.assert_array_equal(rows[80:], clone(sampler).fit_resample(X[~blank], Y[~blank])[0][70:])


def test_new_rows_keep_the_signs_bounds_and_orderings_of_their_features(sampler):
    def with_rules(rows):
        rows = rows.copy()
        rows[:, 4] = np.maximum(rows[:, 4] - rows[:, 4].mean(), 0)
        rows[:, 5] = (rows[:, 5] / rows[:, 5].mean()).clip(0, 1)
        rows[:, 6:9] = np.sort(rows[:, 6:9])
        return rows

    if "source" in sampler.get_params():
        sampler.source = with_rules(sampler.source)
    rows = sampler.fit_resample(with_rules(X), Y)[0][80:]
    assert rows[:, 4].min() >= 0 and rows[:, 5].max() <= 1
    assert (np.diff(rows[:, 6:9]) >= 0).all()
    assert len(np.unique(rows[:, 7])) > 40


@pytest.mark.parametrize("seed", range(5))
def test_every_order_that_real_rows_keep_is_kept_and_real_rows_stay(seed):
    random = np.random.default_rng(seed)
    real = (random.normal(size=(30, 3)) @ random.random((3, 40)) + random.normal(size=40)).round(1).astype(np.float32)
    feasible = FeasibleRows.fit([real])
    rows = feasible.nearest(random.normal(0, 3, (200, 40)).astype(np.float32))
    always = [(each[:, :, None] <= each[:, None, :]).all(axis=0) for each in (real, rows)]
    assert always[0].sum() > 100 and always[1][always[0]].all()
    np.testing.assert_array_equal(feasible.nearest(real), real)


def test_numbered_columns_of_data_frames_are_matched_by_their_numbers():
    frame, source = pd.DataFrame(X), pd.DataFrame(SOURCE * np.arange(1, 13, dtype=np.float32))

    def resampled(rows, source):
        return ser_gan.MeanShiftSampler(source, random_state=0).fit_resample(rows, Y)[0].sort_index(axis=1)

    pd.testing.assert_frame_equal(resampled(frame, source.iloc[:, ::-1]), resampled(frame, source))
    pd.testing.assert_frame_equal(resampled(frame.iloc[:, ::-1], source), resampled(frame, source))


def test_source_columns_are_matched_by_name():
    frame, source = (pd.DataFrame(rows, columns=made_up.names()) for rows in (X, SOURCE))
    straight, turned = (
        ser_gan.MeanShiftSampler(rows, random_state=0).fit_resample(frame, Y)[0]
        for rows in (source, source.iloc[:, ::-1])
    )
    pd.testing.assert_frame_equal(straight, turned)
    with pytest.raises(InputError, match="Only one has"):
        ser_gan.MeanShiftSampler(source.rename(columns={"f0": "other"})).fit(frame, Y)
