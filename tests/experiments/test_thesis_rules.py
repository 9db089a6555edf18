"""Each of the thesis's studies trains what the thesis says, and each claim compares the arms that it names."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.cli import flags
from experiments.cli.inputs import Setup
from experiments.studies import balance, baselines, claims, cross, selection, transfer, within
from ser_gan.classifiers import Linear
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Arm, find_arm
from ser_gan.presets import FAST, THESIS
from ser_gan.tables.scaling import class_moments, moments
from tests import made_up

TARGET, SOURCE = made_up.target(), made_up.source()
TEST = made_up.target(TARGET.classes[::-1], seed=7, prefix="t", gap=1)
SETUP = Setup(TARGET, SOURCE, TEST, TARGET.classes, "thesis", THESIS)


def arm(condition, speakers_right, **tags):
    """An arm whose UAR is ten points for each speaker that it gets right."""
    right = np.unique(TARGET.speakers)[:speakers_right]
    answers = [(f.test.class_numbers(TARGET.classes) + ~np.isin(f.test.speakers, right)) % 4 for f in SETUP.within]
    return Arm(
        SETUP.within, Classify(condition, Linear()), tags=tags, results=[{"by_itself": a[None]} for a in answers]
    )


@pytest.mark.parametrize(("rivals", "expected"), [((0, 5), "undecided"), ((0, 10), "does not hold"), ((0, 0), "holds")])
def test_a_claim_must_beat_every_rival_and_a_tie_is_no_win(rivals, expected):
    ours = arm("ours", 5)
    assert (
        claims.beats("", ours, {str(n): arm("rival", right) for n, right in enumerate(rivals)})["verdict"] == expected
    )


def test_each_claim_compares_the_arms_that_it_names():
    scored = {
        "cross": [arm("real", 1), arm("control", 2), arm("linear", 3)],
        "baselines": [arm("syn", 0, scope="within"), arm("syn", 4, scope="cross")],
        "selection": [
            arm("real+syn", right, lambda_cls=2, ranking=ranking, features=features)
            for right, ranking, features in ((0, "anova", 3), (9, "overlap", 3), (7, "overlap", 12))
        ],
    }
    for value, syn, both in ((1, 0, 6), (2, 5, 10)):
        scored["cross"] += [arm("syn", syn, lambda_cls=value), arm("real+syn", both, lambda_cls=value)]
    judged = claims.judge(scored, {"selection": {"named_count": 3, "counts": [3, 12]}})
    gains = [[(part.split()[0], part.split(" over ")[1]) for part in c["evidence"].split("; ")] for c in judged]
    assert gains == [
        [("+10.00", "the conditional GAN")],
        [("+90.00", "Real")],
        [("+80.00", "control"), ("+70.00", "linear")],
        [("+40.00", "lambda_cls 1")],
        [("+20.00", "all features")],
    ]


@pytest.mark.parametrize(("others", "expected"), [((2, 2), "holds"), ((2, 0.5), "does not hold")])
def test_the_closest_set_must_be_closer_than_each_other(others, expected):
    gaps = {name: np.full((4, 2), gap) for name, gap in zip("sab", (1, *others), strict=True)}
    (claim,) = claims.judge({}, {"balance": {"similar": "s", "compared": ["a", "b"], "to_target": gaps}})
    assert claim["verdict"] == expected


@pytest.mark.parametrize(("study", "prefix", "tested"), [(within, "", TARGET), (cross, "cross_", TEST)])
def test_each_condition_has_its_own_classifier_rows_and_test_set(study, prefix, tested):
    arms = next(study.measure(SETUP))
    for condition, part, real in (("real", "real", True), ("syn", "syn", False), ("real+syn", "real_syn", True)):
        found = find_arm(arms, condition=condition)
        assert (found.measurement.classifier.settings, found.measurement.real) == (getattr(THESIS, prefix + part), real)
        assert sorted(np.concatenate([fold.test.ids for fold in found.folds])) == sorted(tested.ids)
    both = find_arm(arms, condition="real+syn", lambda_cls=2)
    sampler = both.sampler(both.folds[0])
    assert (sampler.settings.lambda_cls, sampler.source.ids.tolist()) == (2, SOURCE.ids.tolist())


def test_the_control_makes_as_many_updates_as_training_on_both():
    network = replace(made_up.NETWORK, steps_per_epoch=0)
    control = find_arm(
        next(within.measure(replace(SETUP, preset=replace(FAST, real_syn=network)))), condition="control"
    )
    assert control.measurement_on(control.folds[0]).classifier.updates(96, 0) == 4 * (96 + 4 * 60) // 16


def test_sahus_syn_sees_no_real_row():
    arms = [arm for arm in next(baselines.measure(SETUP)) if arm.labels["condition"] in ("syn", "real+syn")]
    assert {(arm.labels["condition"], arm.measurement.real) for arm in arms} == {("syn", False), ("real+syn", True)}


def test_selection_takes_the_features_furthest_from_the_training_corpus(monkeypatch):
    monkeypatch.setattr(flags, "numbers", lambda name, kind: [2])
    study = selection.measure(replace(SETUP, test=replace(TEST, features=TEST.features + 100)))
    synthetic = moments(TARGET.features)
    synthetic[0, [5, 9]] += 100
    synthetic[0, 7] -= 90
    next(study)[0].results = [{"moments": synthetic}]
    chosen = [arm.measurement.columns for arm in next(study) if arm.tags["ranking"] == "overlap"]
    assert chosen == [(5, 9), (5, 9), None, None]


def finish(study):
    with pytest.raises(StopIteration) as finished:
        next(study)
    return finished.value.value


def test_the_distance_between_emotions_is_eq_4_1_for_each_pair():
    study = transfer.measure(replace(SETUP, lambdas=(2.0,)))
    by_class = np.ones((4, 2, made_up.WIDTH))
    by_class[:, 0, 0] = [0, 2, 4, 8]
    next(study)[0].results = [{"class_moments": by_class, "rows": SOURCE.features}]
    largest = np.array([2, 8, 32, 2, 18, 8])
    np.testing.assert_allclose(finish(study).facts["between_emotions"]["syn_2"].T, [largest / made_up.WIDTH, largest])


def test_chapter_5_names_its_sets_rightly_and_only_one_has_the_mean_std_loss():
    study = balance.measure(replace(SETUP, preset=FAST, lambdas=(2.0,)))
    for each in next(study):
        each.results = [{"class_moments": class_moments(TARGET.features, TARGET.class_numbers(TARGET.classes))}]
    facts = finish(study).facts
    assert (facts["similar"], facts["compared"]) == ("syn_-1", ["syn_0", "syn_2"])
    assert facts["norms"] == {"L2": "syn_2", "L1": "syn_2_l1"}
