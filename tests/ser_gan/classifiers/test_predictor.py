"""The model that `fit` saves, on the bundled speech: its confidence, its adaptation and pooled corpora."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from ser_gan import demo
from ser_gan.classifiers import confidence
from ser_gan.classifiers.predictor import Predictor
from ser_gan.evaluation.fitting import Fit, predictor_from, recalibrated
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.tables import folds
from ser_gan.tables.pooling import distinct_corpora, pooled
from tests import made_up

EMODB, CREMA_D, SOURCE = map(demo.load, ("emodb", "crema_d", "librispeech"))
TEN, OTHERS = (CREMA_D.take((CREMA_D.speakers < "1015") == first) for first in (True, False))


def fitted(fold):
    return Trial(fold, None, [Fit("linear", calibrated=True)], 0).run(TrainingRun())[0]


@cache
def model_of(*tables, source=SOURCE):
    target = pooled(tables)
    fold = folds.whole_corpus(target, target.classes, source)
    return predictor_from(fold, fitted(fold))


def labels(model, table, adapt=False):
    return np.array(model.classes)[model.predict(table, adapt).probabilities.argmax(axis=1)]


def accuracy(model, table, adapt=False):
    return 100 * (labels(model, table, adapt) == table.labels).mean()


def uar(model, table, adapt=False):
    return 100 * balanced_accuracy_score(table.labels, labels(model, table, adapt))


def test_inside_a_corpus_confidence_is_accuracy_and_few_rows_are_marked():
    made = folds.cross_validation(TEN, TEN.classes, SOURCE)
    for model in (model_of(TEN), recalibrated(model_of(TEN), made, [fitted(fold) for fold in made])):
        probabilities, unfamiliar, _ = model.predict(OTHERS)
        assert 100 * probabilities.max(axis=1).mean() == pytest.approx(accuracy(model, OTHERS), abs=5)
    assert unfamiliar.mean() <= 0.05
    assert (labels(model, OTHERS) == labels(model_of(TEN), OTHERS)).all()


@pytest.mark.parametrize(("trained", "tested"), [(EMODB, CREMA_D), (TEN, EMODB)])
def test_another_corpus_is_marked_and_gets_little_confidence(trained, tested):
    probabilities, unfamiliar, _ = model_of(trained).predict(tested)
    assert 100 * probabilities.max(axis=1).mean() == pytest.approx(accuracy(model_of(trained), tested), abs=15)
    assert unfamiliar.mean() >= 0.8


def test_the_sharpness_by_hand():
    """Seven of eight are right, which counts as 8 of 10, and a logit of log(4) gives 0.8."""
    factor = confidence.sharpness_for(np.tile([1.0, 0], (8, 1)), np.ones(8), np.arange(8) // 7)
    assert factor == pytest.approx(np.log(4), rel=0.01)


@pytest.mark.parametrize("emotion", CREMA_D.classes)
@pytest.mark.parametrize("others", [0, 0.2])
def test_adapting_does_not_hurt_a_batch_of_mostly_one_emotion(emotion, others):
    chosen = OTHERS.labels == emotion
    extra = np.random.default_rng(0).choice(np.flatnonzero(~chosen), round(chosen.sum() * others / (1 - others)), False)
    named = OTHERS.take(np.r_[np.flatnonzero(chosen), extra])
    for batch in (replace(named, speakers=None), *[named] * (emotion == "neutral")):
        assert accuracy(model_of(TEN), batch, adapt=True) >= accuracy(model_of(TEN), batch) - 3


@pytest.mark.parametrize(("trained", "tested"), [(EMODB, CREMA_D), (TEN, EMODB)])
def test_adapting_helps_a_mixed_batch_from_another_corpus(trained, tested):
    assert uar(model_of(trained), tested, adapt=True) >= uar(model_of(trained), tested) + 15


@pytest.mark.parametrize("emotion", EMODB.classes)
@pytest.mark.parametrize("others", [0, 0.2])
def test_adapting_does_not_hurt_mostly_one_emotion_of_another_corpus(emotion, others):
    chosen = EMODB.labels == emotion
    extra = np.random.default_rng(0).choice(np.flatnonzero(~chosen), round(chosen.sum() * others / (1 - others)), False)
    batch = EMODB.take(np.r_[np.flatnonzero(chosen), extra])
    assert accuracy(model_of(TEN), batch, adapt=True) >= accuracy(model_of(TEN), batch) - 3


@pytest.mark.parametrize(("speakers", "least_gain"), [("whole", 4), ("one emotion", -3), ("three clips", -3)])
def test_adapting_to_each_speaker(speakers, least_gain):
    shuffled = OTHERS.take(np.random.default_rng(0).permutation(len(OTHERS)))
    table = shuffled.take(np.argsort(shuffled.speakers, kind="stable"))
    parts = {"whole": "", "one emotion": table.labels, "three clips": (np.arange(len(table)) // 3).astype(str)}
    table = replace(table, speakers=np.char.add(np.char.add(table.speakers, " part "), parts[speakers]))
    assert uar(model_of(TEN), table, adapt=True) >= uar(model_of(TEN), table) + least_gain


def test_a_speakers_answers_depend_on_no_other_speaker_and_a_single_clip_stays_as_it_is():
    first, together = OTHERS.speakers == OTHERS.speakers[0], model_of(TEN).predict(OTHERS, True).probabilities
    np.testing.assert_allclose(
        model_of(TEN).predict(OTHERS.take(first), True).probabilities, together[first], atol=1e-9
    )
    one = OTHERS.take(np.arange(1))
    np.testing.assert_allclose(*(model_of(TEN).predict(one, adapt).probabilities for adapt in (True, False)))


def test_speakers_with_one_emotion_each_teach_no_adapting():
    table = made_up.target(("a", "b"))
    assert not model_of(
        replace(table, speakers=np.char.add(table.speakers, table.labels)), source=made_up.source()
    ).knows_speakers


def test_a_pooled_model_serves_each_corpus_as_its_own_model_does(tmp_path):
    model_of(EMODB, TEN).save(str(tmp_path / "model.npz"))
    model = Predictor.load(str(tmp_path / "model.npz"))
    assert uar(model, OTHERS) >= uar(model_of(TEN), OTHERS) - 3 > 55
    assert uar(model, EMODB) >= uar(model_of(EMODB), EMODB) - 3
    assert model.predict(OTHERS).unfamiliar.mean() <= 0.05
    mixed = pooled([EMODB.take(np.arange(3)), OTHERS.take(np.arange(3))])
    alone = [model.predict(mixed.take(np.array([row]))).probabilities[0] for row in range(6)]
    np.testing.assert_allclose(alone, model.predict(mixed).probabilities, atol=1e-12)


def test_tables_of_one_corpus_share_one_model():
    assert (
        distinct_corpora(pooled([TEN, EMODB, OTHERS])).tolist()
        == np.repeat([0, 1, 0], [len(TEN), 339, len(OTHERS)]).tolist()
    )


def test_pooled_tables_may_each_lack_classes():
    def far(table):
        return replace(table, features=table.features + 500)

    first, second = made_up.target(("a", "b"), gap=6), far(made_up.target(("c",), prefix="t", seed=1))
    model = model_of(first, second, source=made_up.source())
    assert accuracy(model, made_up.target(("a", "b"), gap=6, seed=2)) > 95
    assert accuracy(model, far(made_up.target(("c",), seed=3))) > 95
