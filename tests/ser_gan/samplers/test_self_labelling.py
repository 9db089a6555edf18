"""Self-labelling, on a corpus in which voices hide the emotions."""

from dataclasses import replace

import numpy as np
import pytest

from ser_gan import SelfTrainingSampler, demo
from ser_gan.classifiers.base import TrainingSet
from ser_gan.samplers import MeanShiftSampler, NoiseSampler
from ser_gan.samplers.class_shares import class_shares
from ser_gan.samplers.self_labelling import is_own_corpus, with_self_labels
from tests import made_up

CORPUS = made_up.target(("a", "b"), speakers=20, per_speaker=10, width=3, gap=4)
CORPUS.features[:] += np.random.default_rng(5).normal(0, 80, (20, 3)).repeat(20, axis=0)  # twice the gap
LABELLED = CORPUS.take(np.arange(400) % 20 < 2)


def share_right(target, source):
    truth = dict(zip(source.row_hashes.tolist(), source.labels, strict=True))
    enlarged = with_self_labels(target, source)
    guesses = list(zip(enlarged.row_hashes.tolist(), enlarged.labels, strict=True))[len(target) :]
    return np.mean([truth[row] == label for row, label in guesses])


def test_knowing_the_speakers_makes_the_guesses_right():
    assert share_right(LABELLED, CORPUS) > 0.98
    assert share_right(replace(LABELLED, speakers=None), replace(CORPUS, speakers=None)) < 0.85


def test_the_target_comes_first_and_three_fifths_of_the_other_rows_follow_once():
    enlarged = with_self_labels(LABELLED, CORPUS)
    np.testing.assert_array_equal(enlarged.features[:40], LABELLED.features)
    assert enlarged.labels[:40].tolist() == LABELLED.labels.tolist()
    assert len(set(enlarged.row_hashes)) == len(enlarged) == pytest.approx(40 + 216, abs=2)
    assert with_self_labels(CORPUS, LABELLED) is CORPUS


def test_any_sampler_can_learn_from_the_guesses():
    rows, _ = next(NoiseSampler(scale=0, random_state=0).learn(with_self_labels(LABELLED, CORPUS)).sample(500))
    nearest = abs(rows[:, None] - CORPUS.features).max(axis=2).argmin(axis=1)
    assert len(set(nearest)) > 100 and (CORPUS.labels[nearest] == "a").mean() > 0.98


def test_the_sources_labels_are_not_read():
    first, second = (
        with_self_labels(LABELLED, replace(CORPUS, labels=labels)) for labels in (CORPUS.labels[::-1], None)
    )
    assert first.fingerprint == second.fingerprint


def test_speakers_with_one_emotion_each_keep_their_means():
    corpus = made_up.target(("a", "b"), per_speaker=20, gap=4)
    corpus = replace(corpus, speakers=np.char.add(corpus.speakers, corpus.labels))
    assert share_right(corpus.take(np.arange(400) % 10 < 2), corpus) > 0.99


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("labelled_speakers", [40, 10])
def test_speech_that_is_mostly_neutral_gets_few_guesses_and_mixed_speech_does(seed, labelled_speakers):
    corpus, random = demo.load("crema_d"), np.random.default_rng(seed)
    known = np.isin(corpus.speakers, random.permutation(np.unique(corpus.speakers))[:labelled_speakers])
    labelled = known & (random.random(len(corpus)) < 5 / labelled_speakers)
    rest = ~labelled if known.all() else ~known
    mostly_neutral = rest & ((corpus.labels == "neutral") | (random.random(len(corpus)) < 0.07))
    assert (corpus.labels[mostly_neutral] == "neutral").mean() == pytest.approx(0.8, abs=0.04)
    target = corpus.take(labelled)
    assert len(with_self_labels(target, corpus.take(mostly_neutral))) - len(target) < 0.2 * mostly_neutral.sum()
    assert len(with_self_labels(target, corpus.take(rest))) - len(target) > 0.55 * rest.sum()


@pytest.mark.parametrize("shares", [(0.25, 0.25, 0.25, 0.25), (0.1, 0.1, 0.8, 0), (0.5, 0.3, 0.1, 0.1)])
def test_the_shares_of_classes_are_found_where_single_guesses_are_poor(shares):
    random = np.random.default_rng(0)
    labels, hidden = np.arange(2000) % 4, random.choice(4, 4000, p=shares)
    known, unknown = (np.eye(4)[each] + random.normal(size=(len(each), 4)) for each in (labels, hidden))
    assert class_shares(TrainingSet(known, labels, np.arange(2000) // 100, 4), unknown) == pytest.approx(
        shares, abs=0.07
    )


def test_speakers_names_alone_do_not_make_a_source_the_targets_own():
    assert is_own_corpus(LABELLED, CORPUS)
    assert not is_own_corpus(
        LABELLED, replace(CORPUS, speakers=np.char.add("other_", CORPUS.speakers)).take(np.arange(400) % 20 > 1)
    )
    assert not is_own_corpus(LABELLED, replace(CORPUS, features=CORPUS.features + 100))


def test_stored_work_is_not_reused_for_other_speakers_or_without_self_labels():
    keys = {
        MeanShiftSampler(source, self_label=self_label, random_state=0).key(LABELLED)
        for source, self_label in (
            (CORPUS, False),
            (CORPUS, True),
            (replace(CORPUS, speakers=CORPUS.speakers[::-1]), True),
        )
    }
    assert len(keys) == 3


def test_arrays_with_groups_give_the_rows_of_a_table_also_after_saving(tmp_path):
    sampler = SelfTrainingSampler(CORPUS, random_state=0)
    expected = next(sampler.learn(LABELLED).sample(50))[0]
    sampler.save(tmp_path / "sampler.npz")
    loaded = SelfTrainingSampler.load(tmp_path / "sampler.npz").fit(
        LABELLED.features, LABELLED.labels, LABELLED.speakers
    )
    np.testing.assert_array_equal(next(loaded.sample(50))[0], expected)
