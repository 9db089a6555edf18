"""Stored work is reused by its key, so whatever changes a result must change the key."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

from ser_gan.classifiers import CLASSIFIERS, Svm
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.fitting import Fit
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import NoiseSampler
from ser_gan.tables import folds
from ser_gan.tables.pooling import pooled
from tests import made_up
from tests.ser_gan.samplers.test_samplers import SAMPLERS

CLASSES = ("a", "b", "c")
TARGET, SOURCE = made_up.target(CLASSES, gap=1), made_up.target(CLASSES, gap=1, seed=5, prefix="u")
FOLD = folds.cross_validation(TARGET, CLASSES, SOURCE)[0]
SMALL = {"linear": [(0.1, 1.0)], "svm": [(0.1, 10.0)], "network": [made_up.NETWORK]}
EACH_CLASSIFIER = [kind(*SMALL.get(name, ())) for name, kind in CLASSIFIERS.items()]


def other_values(value, choices=()):
    """Values that differ from this one in one place, at any depth."""
    if choices:
        return [choice for choice in choices if choice != value]
    if is_dataclass(value):
        options = {spec.name: spec.metadata.get("choices") for spec in fields(value)}
        return [
            replace(value, **{name: other})
            for name, choices in options.items()
            for other in other_values(getattr(value, name), choices)
        ]
    for kind, others in (
        (bool, lambda: [not value]),
        (int, lambda: [value + 1]),
        (float, lambda: [value / 2 + 0.01]),
        (tuple, lambda: [(*value, value[-1] + 1)]),
        (list, lambda: [[other] for other in other_tables(value[0])]),  # of donors
        (str, lambda: ["auto"]),
        (type(None), lambda: []),
    ):
        if isinstance(value, kind):
            return others()
    raise AssertionError(f"Teach this test to change a {type(value)}.")


def other_tables(table):
    shuffled = np.random.default_rng(0).permutation(len(table))
    changes = {
        "features": table.features[shuffled],
        "labels": table.labels[shuffled],
        "speakers": table.speakers[shuffled],
        "sessions": table.speakers[shuffled],
        "ids": TARGET.ids[: len(table)][::-1],
        "corpus": "emodb",
    }
    return [
        *(replace(table, **{name: value}) for name, value in changes.items()),
        replace(table, speakers=TARGET.speakers[: len(table)][::-1]),
        replace(table, speakers=None, sessions=table.speakers[shuffled]),
    ]


def with_params(sampler, **changes):
    return type(sampler)(**sampler.get_params() | changes)


def assert_keys_follow_results(trial, others, result):
    same_key = [other for other in others if (other.keys, other.data_key) == (trial.keys, trial.data_key)]
    assert len(same_key) < len(others)
    expected = result(trial)
    for other in same_key:
        np.testing.assert_equal(result(other), expected)


def variants():
    for sampler in SAMPLERS:
        params = sampler.get_params()
        sampler = with_params(sampler, random_state=0, **{"source": SOURCE} if "source" in params else {})
        yield sampler
        if "self_label" in params:
            yield with_params(sampler, self_label=True)
            yield with_params(sampler, domain_shift=1.0)


@pytest.mark.parametrize("sampler", list(variants()), ids=lambda sampler: sampler.title)
def test_a_samplers_parameters_and_inputs(sampler):
    params = sampler.get_params()
    values = {name: other_tables(value) if name == "source" else other_values(value) for name, value in params.items()}
    values |= {"lambda_cls": [1.0]} if "lambda_cls" in params else {}
    samplers = [with_params(sampler, **{name: value}) for name in values for value in values[name]]
    trial = Trial(FOLD, sampler, [], 0)
    others = [replace(trial, sampler=other) for other in samplers]
    others += [replace(trial, fold=replace(FOLD, train=train)) for train in other_tables(FOLD.train)]
    others += [replace(trial, rows_per_class=3), replace(trial, scale_apart=False)]
    assert_keys_follow_results(trial, others, lambda each: replace(each).training_set.rows)

    def learned(each):
        arrays = replace(each).fitted_sampler.arrays_
        return {name: array for name, array in arrays.items() if name != "offsets"}  # which the store does not hold

    for other in others:
        if other.sampler.key(other.fold.train) == sampler.key(FOLD.train):
            np.testing.assert_equal(learned(other), learned(trial))


@pytest.mark.parametrize(
    "measurement", [*(Classify("any", each) for each in EACH_CLASSIFIER), Fit("any", (0.1,), calibrated=True)], ids=repr
)
def test_a_classifiers_parameters_and_inputs(measurement):
    trial = Trial(FOLD, NoiseSampler(random_state=0), [measurement], 0)
    others = [replace(trial, measurements=[other]) for other in other_values(measurement)]
    for part in ("train", "test"):
        others += [replace(trial, fold=replace(FOLD, **{part: other})) for other in other_tables(getattr(FOLD, part))]
    others += [replace(trial, seed=1), replace(trial, sampler=None)]
    assert_keys_follow_results(trial, others, lambda each: each.run(TrainingRun()))


@pytest.mark.parametrize("part", ["donors", "copies", "source"])
def test_all_that_a_model_borrows_from(part):
    copies = replace(FOLD.train, features=FOLD.train.features + 1, copy_of=FOLD.train.ids)
    fold = replace(FOLD, donors=(made_up.target(CLASSES, seed=8),), copies=copies)
    trial = Trial(fold, None, [Fit("any", (0.1,), calibrated=True, borrowing=0.5, copy_weight=0.5)], 0)
    tables = other_tables(fold.donors[0] if part == "donors" else getattr(fold, part))
    others = [replace(trial, fold=replace(fold, **{part: (each,) if part == "donors" else each})) for each in tables]
    assert_keys_follow_results(trial, others, lambda each: each.run(TrainingRun()))


def test_the_units_of_a_pooled_corpus():
    """Doubling them changes no scaled row, but it changes the saved model."""
    tables = (pooled([TARGET, replace(SOURCE, features=SOURCE.features * factor)]) for factor in (2, 4))
    made = [folds.cross_validation(table, CLASSES, made_up.source())[0] for table in tables]
    assert made[0].train.fingerprint == made[1].train.fingerprint
    assert len({Trial(fold, None, [Fit("linear")], 0).keys[0] for fold in made}) == 2


def test_two_kinds_of_classifier_with_the_same_settings():
    class Twin(Svm):
        pass

    assert len(set(Trial(FOLD, None, [Classify("any", Svm()), Classify("any", Twin())], 0).keys)) == 2
