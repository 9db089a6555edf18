"""Which rows of a donor may be borrowed."""

from dataclasses import replace

import numpy as np
import pytest

from ser_gan import demo
from ser_gan.tables.donors import heard_in, recentred, with_classes
from tests import made_up

CREMA_D, EMODB = demo.donors()
TWO_SPEAKERS = np.isin(EMODB.speakers, ["03", "16"])
DISGUISES = {
    "as it is": lambda rows: rows,
    "float16": lambda rows: rows.astype(np.float16).astype(np.float32),
    "two decimals": lambda rows: rows.round(2),
    "slightly other sound": lambda rows: rows + np.random.default_rng(0).normal(0, 0.1, rows.shape) * rows.std(axis=0),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_few_clips_under_other_names_bar_their_speakers_and_no_others(disguise):
    mine = EMODB.take(np.flatnonzero(TWO_SPEAKERS)[::9])
    rows, numbers = DISGUISES[disguise](mine.features).astype(np.float32), np.arange(len(mine)).astype(str)
    mine = replace(mine, features=rows, ids=numbers, speakers=numbers, corpus=None)
    assert heard_in(EMODB, mine).tolist() == TWO_SPEAKERS.tolist()
    assert not heard_in(CREMA_D, mine).any()


def test_names_count_only_between_tables_of_one_known_corpus():
    donor, mine = made_up.target(seed=1), made_up.target(speakers=2, seed=2)
    assert not heard_in(donor, mine).any()
    assert not heard_in(replace(donor, corpus="emodb"), replace(mine, corpus="folder")).any()
    heard = heard_in(replace(donor, corpus="emodb"), replace(mine, corpus="emodb"))
    assert set(donor.speakers[heard]) == {"s00", "s01"}


def test_labels_match_by_name_and_one_class_is_no_donor():
    donor = made_up.target(("angry", "bored", "sad"))
    assert with_classes(donor, ["Angry", "SAD ", "happy"]).classes == ("Angry", "SAD ")
    assert with_classes(donor, ["angry", "happy"]) is None


@pytest.mark.parametrize("seed", range(3))
def test_recentring_forgets_a_donors_units_and_class_sizes(seed):
    random, donor = np.random.default_rng(seed), made_up.target(("a", "b"), seed=seed)
    donor = donor.take((donor.labels == "a") | (random.random(len(donor)) < 0.5))
    moved = replace(donor, features=donor.features * random.uniform(1, 9, 12) + random.normal(0, 99, 12))
    rows, labels = recentred([donor], ("a", "aa", "b"), 99)
    np.testing.assert_allclose(recentred([moved], ("a", "aa", "b"), 99)[0], rows, atol=1e-3)
    np.testing.assert_allclose(rows[labels == 0].mean(axis=0), -rows[labels == 2].mean(axis=0), atol=1e-5)
