"""Each of the thesis's studies trains what the thesis says, and each claim compares the outcomes that it names."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.studies import balance, baselines, claims, cross, selection, transfer, within
from experiments.studies.conducting import StudyResults
from ser_gan.classifiers import Linear
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, Outcome
from ser_gan.evaluation.experiment import Experiment, ExperimentSettings
from ser_gan.presets import FAST, THESIS
from ser_gan.tables.scaling import class_moments, moments
from tests import made_up

TARGET, SOURCE = made_up.target(), made_up.source()
TEST = made_up.target(TARGET.classes[::-1], seed=7, prefix="t", gap=1)
EXPERIMENT = Experiment(TARGET, SOURCE, TEST, TARGET.classes, ExperimentSettings(THESIS))


def with_settings(**changes):
    return replace(EXPERIMENT, settings=replace(EXPERIMENT.settings, **changes))


def answering(result):
    """A runner that trains nothing, and gives every condition this result."""
    return lambda conditions, later=(): {each: Outcome(each, [result]) for each in conditions}


def asked_by(study, experiment, *earlier_results, **options):
    """The conditions that a study asks its runner for, once its earlier requests have got these results."""
    results = list(earlier_results)

    def runner(conditions, later=()):
        if not results:
            raise InterruptedError(conditions)
        return answering(results.pop(0))(conditions)

    with pytest.raises(InterruptedError) as asked:
        study.measure(experiment, runner, **options)
    return asked.value.args[0]


def first_with(conditions, **labels):
    return next(each for each in conditions if labels.items() <= each.labels.items())


def outcome(condition, speakers_right, **tags):
    """An outcome whose UAR is ten points for each speaker that it gets right."""
    right = np.unique(TARGET.speakers)[:speakers_right]
    answers = [(f.test.class_numbers(TARGET.classes) + ~np.isin(f.test.speakers, right)) % 4 for f in EXPERIMENT.within]
    return Outcome(
        Condition(EXPERIMENT.within, Classify(condition, Linear()), tags=tags),
        [{"by_itself": a[None]} for a in answers],
    )


@pytest.mark.parametrize(("rivals", "expected"), [((0, 5), "undecided"), ((0, 10), "does not hold"), ((0, 0), "holds")])
def test_a_claim_must_beat_every_rival_and_a_tie_is_no_win(rivals, expected):
    ours = outcome("ours", 5)
    assert (
        claims.beats("", ours, {str(n): outcome("rival", right) for n, right in enumerate(rivals)})["verdict"]
        == expected
    )


def test_each_claim_compares_the_outcomes_that_it_names():
    scored = {
        "cross": [outcome("real", 1), outcome("control", 2), outcome("linear", 3)],
        "baselines": [outcome("syn", 0, scope="within"), outcome("syn", 4, scope="cross")],
        "selection": [
            outcome("real+syn", right, lambda_cls=2, ranking=ranking, features=features)
            for right, ranking, features in ((0, "anova", 3), (9, "overlap", 3), (7, "overlap", 12))
        ],
    }
    for value, syn, both in ((1, 0, 6), (2, 5, 10)):
        scored["cross"] += [outcome("syn", syn, lambda_cls=value), outcome("real+syn", both, lambda_cls=value)]
    studies = {name: StudyResults(found, {"named_count": 3, "counts": [3, 12]}) for name, found in scored.items()}
    judged = [*cross.claims(studies), *selection.claims(studies)]
    gains = [[(part.split()[0], part.split(" over ")[1]) for part in c["evidence"].split("; ")] for c in judged]
    assert gains == [
        [("+10.00", "the conditional GAN")],
        [("+90.00", "Real")],
        [("+80.00", "the same network"), ("+70.00", "the regression")],
        [("+40.00", "lambda_cls 1")],
        [("+20.00", "all features")],
    ]


@pytest.mark.parametrize(("others", "expected"), [((2, 2), "holds"), ((2, 0.5), "does not hold")])
def test_the_closest_set_must_be_closer_than_each_other(others, expected):
    gaps = {name: np.full((4, 2), gap) for name, gap in zip("sab", (1, *others), strict=True)}
    found = StudyResults(facts={"similar": "s", "compared": ["a", "b"], "to_target": gaps})
    assert next(balance.claims({"balance": found}))["verdict"] == expected


@pytest.mark.parametrize(("study", "prefix", "tested"), [(within, "", TARGET), (cross, "cross_", TEST)])
def test_each_condition_has_its_own_classifier_rows_and_test_set(study, prefix, tested):
    conditions = asked_by(study, EXPERIMENT)
    for condition, part, real in (("real", "real", True), ("syn", "syn", False), ("real+syn", "real_syn", True)):
        found = first_with(conditions, condition=condition)
        assert (found.measurement.classifier.settings, found.measurement.real) == (getattr(THESIS, prefix + part), real)
        assert sorted(np.concatenate([fold.test.ids for fold in found.folds])) == sorted(tested.ids)
    both = first_with(conditions, condition="real+syn", lambda_cls=2)
    sampler = both.sampler(both.folds[0])
    assert (sampler.settings.lambda_cls, sampler.source.ids.tolist()) == (2, SOURCE.ids.tolist())


def test_the_control_makes_as_many_updates_as_training_on_both():
    network = replace(made_up.NETWORK, steps_per_epoch=0)
    control = first_with(asked_by(within, with_settings(preset=replace(FAST, real_syn=network))), condition="control")
    assert control.measurement_on(control.folds[0]).classifier.updates(96, 0) == 4 * (96 + 4 * 60) // 16


def test_sahus_syn_sees_no_real_row():
    conditions = [each for each in asked_by(baselines, EXPERIMENT) if each.labels["condition"] in ("syn", "real+syn")]
    assert {(each.labels["condition"], each.measurement.real) for each in conditions} == {
        ("syn", False),
        ("real+syn", True),
    }


def test_selection_takes_the_features_furthest_from_the_training_corpus():
    experiment = replace(EXPERIMENT, test=replace(TEST, features=TEST.features + 100))
    synthetic = moments(TARGET.features)
    synthetic[0, [5, 9]] += 100
    synthetic[0, 7] -= 90
    asked = asked_by(selection, experiment, {"moments": synthetic}, feature_counts=[2])
    chosen = [each.measurement.columns for each in asked if each.tags["ranking"] == "overlap"]
    assert chosen == [(5, 9), (5, 9), None, None]


def test_the_distance_between_emotions_is_eq_4_1_for_each_pair():
    by_class = np.ones((4, 2, made_up.WIDTH))
    by_class[:, 0, 0] = [0, 2, 4, 8]
    found = transfer.measure(
        with_settings(lambda_cls=(2.0,)), answering({"class_moments": by_class, "rows": SOURCE.features})
    )
    largest = np.array([2, 8, 32, 2, 18, 8])
    np.testing.assert_allclose(found.facts["between_emotions"]["syn_2"].T, [largest / made_up.WIDTH, largest])


def test_chapter_5_names_its_sets_rightly_and_only_one_has_the_mean_std_loss():
    described = {"class_moments": class_moments(TARGET.features, TARGET.class_numbers(TARGET.classes))}
    facts = balance.measure(with_settings(preset=FAST, lambda_cls=(2.0,)), answering(described)).facts
    assert (facts["similar"], facts["compared"]) == ("syn_-1", ["syn_0", "syn_2"])
    assert facts["norms"] == {"L2": "syn_2", "L1": "syn_2_l1"}
