from dataclasses import replace

import numpy as np
import pytest

from ser_gan import demo
from ser_gan.errors import InputError
from ser_gan.runtime.memory import FreeMemory
from ser_gan.tables import THESIS_EMOTIONS as EMOTIONS
from ser_gan.tables import folds
from ser_gan.tables.duplicates import rounded_copies
from ser_gan.tables.pooling import pooled
from tests import made_up

TARGET, SOURCE = made_up.target(), made_up.source()
UNRELATED = replace(TARGET, ids=np.char.add("other", TARGET.ids), features=TARGET.features + 1)


def split(target=TARGET, emotions=EMOTIONS, source=SOURCE, by="auto"):
    return folds.cross_validation(target, emotions, source, by)


@pytest.mark.parametrize("seed", range(8))
def test_every_row_is_tested_once_and_no_speaker_is_on_both_sides(seed):
    random = np.random.default_rng(seed)
    speakers = random.integers(random.integers(5, 20), size=len(TARGET))
    sessions = speakers // 2 if seed % 2 else random.integers(3, size=len(TARGET))
    made = split(replace(TARGET, speakers=speakers.astype(str), sessions=sessions.astype(str)))
    assert len(made) == (len(set(sessions)) if seed % 2 else 5)
    assert sorted(np.concatenate([fold.test.ids for fold in made])) == sorted(TARGET.ids)
    for fold in made:
        assert not set(fold.train.speakers) & set(fold.test.speakers)
        assert len(fold.train) + len(fold.test) == len(TARGET)
        for inner in folds.validation_folds(fold, 3):
            assert not set(inner.train.speakers) & set(inner.test.speakers)
            assert not {*inner.train.speakers, *inner.test.speakers} & set(fold.test.speakers)


@pytest.mark.parametrize(
    "source",
    [
        replace(TARGET, labels=None),
        replace(TARGET, speakers=None),
        replace(TARGET, speakers=None, ids=np.arange(120).astype(str)),
        replace(TARGET, speakers=None, features=TARGET.features + 1),
        UNRELATED,
        replace(UNRELATED, speakers=np.char.upper(TARGET.speakers)),
        replace(UNRELATED, speakers=np.char.replace(TARGET.speakers, "s0", "S_")),
        replace(UNRELATED, speakers=None, ids=np.char.add(np.char.add("wav/", np.char.upper(TARGET.ids)), ".WAV")),
        replace(UNRELATED, speakers=None, ids=np.char.add(TARGET.ids, ".m4a@8.000")),
        replace(UNRELATED, speakers=None, features=TARGET.features.round(1)),
        replace(UNRELATED, speakers=None, features=TARGET.features.astype(np.float16).astype(np.float32)),
        replace(UNRELATED, speakers=np.char.add("x", TARGET.speakers), features=TARGET.features.round(2)),
    ],
    ids=[
        *("same table", "no speakers", "same features", "same ids", "same speakers", "upper case", "no zeros"),
        *("paths", "segments", "rounded", "float16", "rounded with other speakers"),
    ],
)
def test_an_overlapping_source_loses_all_rows_of_the_test_speakers(source):
    for fold in split(emotions=("angry", "sad"), source=source):
        expected = source.features[~np.isin(TARGET.speakers, fold.test.speakers)]
        np.testing.assert_array_equal(fold.source.features, expected)


@pytest.mark.parametrize("target_speakers", [TARGET.speakers, None])
@pytest.mark.parametrize("source_speakers", [np.char.add("x", TARGET.speakers), None])
def test_the_source_loses_the_test_session(target_speakers, source_speakers):
    sessions = np.repeat(["Ses01", "Ses02"], 60)
    source = replace(UNRELATED, speakers=source_speakers, sessions=np.char.replace(sessions, "Ses0", "ses"))
    made = split(replace(TARGET, speakers=target_speakers, sessions=sessions), source=source)
    assert [fold.source.ids.tolist() for fold in made] == [source.ids[60:].tolist(), source.ids[:60].tolist()]


def test_another_cut_of_a_test_speakers_recording_leaves_the_source():
    target = replace(TARGET, ids=np.array([f"{name}.wav@{row}.500" for row, name in enumerate(TARGET.speakers)]))
    source = replace(
        UNRELATED, speakers=None, ids=np.array([f"{n}.wav@{row}.000" for row, n in enumerate(TARGET.speakers)])
    )
    assert [fold.removed_from_source for fold in split(target, source=source)] == [24] * 5


def test_sessions_that_all_speakers_attend_keep_the_other_speakers_in_the_source():
    target, source = (replace(table, sessions=(np.arange(120) % 3).astype(str)) for table in (TARGET, UNRELATED))
    assert [fold.removed_from_source for fold in split(target, source=source)] == [24] * 5


@pytest.mark.parametrize("width", [1, 2, 3, 5, 40])
@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_rows_that_are_close_by_chance_are_no_copies(width, decimals):
    rows, others = np.random.default_rng(width).normal(50, 10, (2, 3000, width)).round(decimals).astype(np.float32)
    assert not rounded_copies(rows, others).any()


def test_rounded_speech_features_are_found():
    rows = demo.load("emodb").features
    for rounded in (rows.round(2), np.char.mod("%.3g", rows).astype(np.float32)):
        assert np.flatnonzero(rounded_copies(rounded, rows[::7])).tolist() == list(range(0, 339, 7))


def test_embeddings_that_another_processor_measured_are_found():
    rows = demo.load("emodb", "whisper-base").features[:50]
    noisy = rows + np.random.default_rng(0).normal(0, 2e-6, rows.shape).astype(np.float32)
    assert rounded_copies(noisy, rows[:25] * np.float32(1.00001)).tolist() == [True] * 25 + [False] * 25


def test_pooled_tables_share_a_speaker_in_any_spelling():
    for fold in split(pooled([TARGET, replace(UNRELATED, speakers=np.char.upper(TARGET.speakers))])):
        assert not set(np.char.lower(fold.train.speakers)) & set(np.char.lower(fold.test.speakers))
        assert len(fold.test) == 48


def test_folds_that_cannot_fit_in_memory_are_refused_before_any_copy(monkeypatch):
    monkeypatch.setattr(FreeMemory, "now", lambda: FreeMemory(5 * (96 + 96) * 12 * 4 - 1, np.inf))
    with pytest.raises(InputError, match="Splitting target: needs about"):
        split(source=UNRELATED)
    split(source=SOURCE)  # which shares nothing, and is not copied


def test_two_known_corpora_share_no_speaker_whatever_their_names():
    source = made_up.target(seed=5, corpus="librispeech")
    assert [fold.removed_from_source for fold in split(replace(TARGET, corpus="crema_d"), source=source)] == [0] * 5


def test_a_copy_of_a_test_row_is_not_trained_on():
    features = TARGET.features.copy()
    features[12] = features[0]
    assert TARGET.ids[12] not in split(replace(TARGET, features=features))[0].train.ids


def test_synthetic_and_unlabelled_rows_are_left_out():
    rows = np.arange(len(TARGET))
    made = split(replace(TARGET, synthetic=rows < 5, labels=np.where(rows == 9, "", TARGET.labels)))
    assert set(TARGET.ids) - {*made[0].train.ids, *made[0].test.ids} == set(TARGET.ids[[0, 1, 2, 3, 4, 9]])


def test_row_folds_are_stratified():
    for fold in split(replace(TARGET, speakers=None), by="rows"):
        assert fold.test.class_sizes.tolist() == [6] * 4


@pytest.mark.parametrize(
    ("target", "emotions", "message"),
    [
        (TARGET, ("angry", "hapy"), "no real row is labelled hapy"),
        (TARGET, ("angry",), "only one class"),
        (replace(TARGET, labels=None), (), "no labels"),
        (replace(TARGET, speakers=None), EMOTIONS, "--folds=rows"),
        (replace(TARGET, speakers=np.where(np.arange(120) == 3, "", TARGET.speakers)), EMOTIONS, "1 of its rows"),
        (
            TARGET.take((TARGET.labels != "sad") | (TARGET.speakers == "s01")),
            EMOTIONS,
            "fold2 has no training row of sad",
        ),
        (made_up.target(list(map(str, range(65))), per_speaker=1), list(map(str, range(65))), "the limit is 64"),
    ],
)
def test_refusals_name_the_table_and_the_cause(target, emotions, message):
    with pytest.raises(InputError, match=f"^target: .*{message}"):
        split(target, emotions)


@pytest.mark.parametrize(
    "test",
    [
        TARGET.take(np.arange(8)),
        made_up.target(seed=3, ids=np.arange(120).astype(str)),
        made_up.target(prefix="t", features=made_up.source(120).features),
        replace(UNRELATED, speakers=np.char.upper(TARGET.speakers)),
        made_up.target(prefix="t", features=TARGET.features.round(2)),
    ],
    ids=["target rows", "target speakers", "source rows", "speakers in upper case", "rounded rows"],
)
def test_a_second_corpus_must_be_unseen(test):
    with pytest.raises(InputError, match="must be unseen"):
        folds.whole_corpus(TARGET, EMOTIONS, SOURCE, test)


def test_pooled_corpora_are_each_scaled_by_their_own_training_rows():
    other = made_up.target(seed=4, prefix="t")
    other = replace(other, features=other.features * 100 - 7)
    fold = split(pooled([TARGET, other]))[0]
    first, second = (fold.train.features[np.char.startswith(fold.train.speakers, prefix)] for prefix in "st")
    np.testing.assert_allclose(first.mean(axis=0), second.mean(axis=0), rtol=1e-4)
    np.testing.assert_allclose(first.std(axis=0), second.std(axis=0), rtol=1e-4)
    tested = np.isin(other.speakers, fold.test.speakers)[:, None]
    changed = split(pooled([TARGET, replace(other, features=np.where(tested, 0, other.features))]))[0]
    np.testing.assert_array_equal(changed.train.features, fold.train.features)


def test_smaller_labelled_sets_lie_within_larger_ones():
    small, large = (folds.with_fewer_labels(split()[0], count).train for count in (3, 10))
    assert small.class_sizes.tolist() == [3] * 4
    assert set(small.ids) < set(large.ids)


def test_tables_are_matched_by_feature_name():
    shuffled = SOURCE.with_features(SOURCE.feature_names[::-1])
    np.testing.assert_array_equal(shuffled.matched_to(TARGET).features, SOURCE.features)
    with pytest.raises(InputError, match=r"source: .*Only one has f0"):
        SOURCE.with_features(SOURCE.feature_names[1:]).matched_to(TARGET)
    with pytest.raises(InputError, match="sample rate is 8000"):
        replace(SOURCE, sample_rate=8000).matched_to(replace(TARGET, sample_rate=16000))
