"""The logic of single studies, without the command line."""

import re
from dataclasses import replace

import numpy as np
import pytest

from experiments.studies import balance, baselines, claims, comparison, transfer
from experiments.studies.conducting import StudyResults
from experiments.studies.convergence import ContinuedSampler
from experiments.studies.verdict import Gains, verdict
from ser_gan.classifiers import Linear
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition, Outcome
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.intervals import Gain
from ser_gan.runtime.archives import under
from ser_gan.runtime.store import Store
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import CycleGANSampler
from tests import made_up
from tests.experiments.test_thesis_rules import asked_by

TARGET, SOURCE = made_up.target(), made_up.source()
EXPERIMENT = Experiment(TARGET, SOURCE, None, TARGET.classes)


def outcome(name, right, folds=EXPERIMENT.within):
    """An outcome that gets the rows of the speakers `right` right, and all others wrong."""
    predictions = [
        (fold.test.class_numbers(TARGET.classes) + ~np.isin(fold.test.speakers, right)) % 4 for fold in folds
    ]
    return Outcome(
        Condition(folds, Classify(name, Linear())),
        [{"by_itself": p[None], "by_training": p[None]} for p in predictions],
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"), [(10, 2, "holds"), (2, 10, "does not hold"), (3, 2, "undecided")]
)
def test_a_uar_claim_follows_its_interval(ours, theirs, expected):
    speakers = np.unique(TARGET.speakers)
    claim = claims.beats("", outcome("a", speakers[:ours]), {"b": outcome("b", speakers[:theirs])})
    assert claim["verdict"] == expected
    assert claim["evidence"].startswith(f"{10 * (ours - theirs):+.2f}")


@pytest.mark.parametrize(
    ("gaps", "between", "expected"),
    [((0.1, 0.1), (1, 2, 3), "holds"), ((2, 2), (3, 4, 3), "does not hold"), ((0.1, 2), (1, 4, 3), "undecided")],
)
def test_the_overlap_claims_follow_their_rules(gaps, between, expected):
    names = ("syn_0", "syn_1", "syn_2")
    facts = {
        "unscaled_source": np.ones((2, 2)),
        "to_target": {"source": np.zeros((2, 2))} | {name: np.array([[gap, 9] for gap in gaps]) for name in names},
        "between_emotions": {name: np.array([[value, 9]]) for name, value in zip(names, between, strict=True)},
    }
    assert [claim["verdict"] for claim in transfer.claims({"transfer": StudyResults(facts=facts)})] == [expected] * 2


def test_the_best_real_only_method_is_chosen_on_validation_speakers_alone():
    everyone = TARGET.speakers
    on_test = [outcome("linear", everyone), outcome("svm", [])]
    on_validation = [[outcome("linear", []), outcome("svm", everyone)]] * 2 + [
        [outcome("linear", everyone), outcome("svm", [])]
    ] * 3
    assert comparison._best_of(on_test, on_validation, 2).score.uars.tolist() == [[0, 0, 100, 100, 100]] * 2


def gain(points):
    return Gain(points, points - 1, points + 1)


@pytest.mark.parametrize(
    ("over_best", "over_linear", "words"),
    [(2, 2, "augmentation helps with"), (-2, -2, "hurts"), (0, 2, "cannot"), (4, 0, "cannot"), (-4, 0, "cannot")],
)
def test_the_closing_sentence_never_credits_the_rows_with_the_classifiers_gain(over_best, over_linear, words):
    sentence = verdict({("cyclegan", 0): Gains(gain(over_best), gain(over_linear))}, None, 0, None)
    assert words in sentence
    assert sentence.startswith("We cannot") == (words == "cannot")


@pytest.mark.parametrize(
    ("gains", "gans_share", "words"),
    [
        ({("cyclegan", 0): 0, ("cyclegan", 1): 19}, -3, "^The domain shift helps .* rows give \\+0.00"),
        ({("cyclegan", 0): 0, ("cyclegan", 1): 19}, 3, "^The domain shift helps .* GAN adds \\+3.00"),
        ({("cyclegan", 0): 5, ("cyclegan", 1): 6}, 3, "^CycleGAN augmentation .with the domain shift. helps"),
        ({("cyclegan", 0): 3, ("self_training", 0): 3}, 0, "^Self-labelling helps"),
        ({("cyclegan", 0): 6, ("self_training", 0): 3}, 3, "^CycleGAN augmentation .with self-labelling. helps"),
        ({("cyclegan", 0): 0, ("mixup", 0): 4, ("noise", 0): 0}, None, "^We cannot tell .*: mixup.$"),
    ],
)
def test_the_closing_sentence_names_what_gained(gains, gans_share, words):
    outcomes = {method: Gains(gain(points), gain(points)) for method, points in gains.items()}
    shift = max(moved for _, moved in gains)
    assert re.search(words, verdict(outcomes, None, shift, None if gans_share is None else gain(gans_share)))


def test_the_poster_leaves_out_excited_and_the_thesis_keeps_it():
    excited = (TARGET.labels == "happy") & (np.arange(120) % 8 == 1)
    experiment = replace(
        EXPERIMENT, target=replace(TARGET, original_labels=np.where(excited, "excited", TARGET.labels)), notes=[]
    )
    tested = {
        each.tags.get("scope"): sum(len(fold.test) for fold in each.folds) for each in asked_by(baselines, experiment)
    }
    assert (tested["poster"], tested["within"]) == (105, 120)


def test_the_poster_keeps_excited_where_no_other_row_is_happy():
    target = replace(TARGET, original_labels=np.char.replace(TARGET.labels, "happy", "excited"))
    assert sum(len(fold.test) for fold in asked_by(baselines, replace(EXPERIMENT, target=target))[0].folds) == 120


def test_with_the_classification_loss_alone_no_generator_sees_its_emotion():
    settings = replace(made_up.GAN, **balance.CLASSIFICATION_ALONE)
    first, second = (
        CycleGANSampler(SOURCE, preset=settings, random_state=0).learn(replace(TARGET, labels=labels)).arrays_
        for labels in (TARGET.labels, np.roll(TARGET.labels, 1))
    )
    np.testing.assert_equal(under("generator0", first), under("generator0", second))
    assert first["history/classification_loss/angry"][-1] < first["history/classification_loss/angry"][0]


def test_training_in_stages_equals_training_at_once(tmp_path):
    run = TrainingRun(Store(tmp_path))
    for start, end in ((0, 5), (5, 12)):
        staged = ContinuedSampler(SOURCE, preset=replace(made_up.GAN, epochs=end), start=start / end, random_state=0)
        staged.learn(TARGET, run)
    at_once = CycleGANSampler(SOURCE, preset=made_up.GAN, random_state=0).learn(TARGET)
    np.testing.assert_equal(under("generator3", staged.arrays_), under("generator3", at_once.arrays_))
