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
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.preprocessing import StandardScaler

import ser_gan
from ser_gan.errors import InputError
from tests import made_up

TABLE = made_up.target(("a", "b", "c"))
TABLE = TABLE.take((TABLE.labels != "c") | (np.arange(90) < 60))
X, Y, SOURCE = TABLE.features, TABLE.labels, made_up.source(100).features
SAMPLERS = [
    ser_gan.CycleGANSampler(SOURCE, preset=made_up.GAN),
    ser_gan.AutoEncoderSampler(preset=made_up.AAE),
    ser_gan.ConditionalGANSampler(preset=made_up.CGAN, autoencoder=made_up.AAE),
    ser_gan.MeanShiftSampler(SOURCE),
    ser_gan.SelfTrainingSampler(np.where(np.arange(12) == 5, 7, made_up.target(("a", "b", "c"), seed=2).features)),
    ser_gan.SMOTESampler(),
    ser_gan.MixupSampler(),
    ser_gan.NoiseSampler(),
]


@pytest.fixture(params=SAMPLERS, ids=lambda sampler: type(sampler).__name__)
def sampler(request):
    return clone(request.param).set_params(random_state=0)


def test_the_battery_covers_every_public_sampler():
    assert {type(sampler).__name__ for sampler in SAMPLERS} == {name for name in ser_gan.__all__ if "Sampler" in name}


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
    pipeline = make_pipeline(sampler, StandardScaler(), LogisticRegression())
    grid = {f"{pipeline.steps[0][0]}__sampling_strategy": ["auto", "double"]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(2), scoring="balanced_accuracy", error_score="raise")
    with config_context(enable_metadata_routing=routing):
        assert search.fit(X, Y, groups=TABLE.speakers).best_score_ > 0.8


def test_source_columns_are_matched_by_name():
    frame, source = (pd.DataFrame(rows, columns=made_up.names()) for rows in (X, SOURCE))
    straight, turned = (
        ser_gan.MeanShiftSampler(rows, random_state=0).fit_resample(frame, Y)[0]
        for rows in (source, source.iloc[:, ::-1])
    )
    pd.testing.assert_frame_equal(straight, turned)
    with pytest.raises(InputError, match="Only one has"):
        ser_gan.MeanShiftSampler(source.rename(columns={"f0": "other"})).fit(frame, Y)


def test_a_file_with_pickled_objects_is_refused(tmp_path):
    np.savez(tmp_path / "objects.npz", header=np.array([{}], dtype=object))
    with pytest.raises(InputError, match=r"objects\.npz"):
        ser_gan.CycleGANSampler.load(tmp_path / "objects.npz")
