"""The saved model as a scikit-learn classifier."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from ser_gan import EmotionClassifier, load_model
from ser_gan.errors import InputError
from ser_gan.evaluation.choosing import FitBest
from ser_gan.evaluation.experiment import Experiment
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import NoiseSampler
from ser_gan.samplers.base import Sampler
from tests import made_up
from tests.data_prep.made_up_audio import save, voice
from tests.test_stored_files import FIXTURES

TABLE, NEW = made_up.target(), made_up.target(seed=4, prefix="t")


@parametrize_with_checks([EmotionClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_every_kind_of_input_gives_the_same_answers_also_after_saving(tmp_path):
    frame = pd.DataFrame(TABLE.features, columns=TABLE.feature_names)
    expected = EmotionClassifier().fit(TABLE).predict_proba(NEW)
    EmotionClassifier().fit(frame, pd.Series(TABLE.labels), pd.Series(TABLE.speakers)).save(tmp_path / "m.npz")
    model, new = load_model(str(tmp_path / "m.npz")), pd.DataFrame(NEW.features, columns=NEW.feature_names)
    for rows in (NEW, NEW.features, NEW.features.tolist(), new.iloc[:, ::-1].assign(id=NEW.ids)):
        np.testing.assert_array_equal(model.predict_proba(rows), expected)
    assert model.score(NEW.features, NEW.labels) > 0.85
    with pytest.raises(InputError, match="lacks 1 of the model's 12 features: f3"):
        model.predict(new.drop(columns="f3"))


def test_numbers_as_labels_keep_their_order_and_their_type(tmp_path):
    numbers = np.array([10, 2, -1, 100])
    EmotionClassifier().fit(TABLE.features, numbers[TABLE.class_numbers(TABLE.classes)]).save(tmp_path / "m.npz")
    model = load_model(tmp_path / "m.npz")
    assert model.classes_.tolist() == [-1, 2, 10, 100]
    assert (model.predict(NEW) == numbers[NEW.class_numbers(NEW.classes)]).mean() > 0.85


def test_under_metadata_routing_it_gets_the_speakers():
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(FunctionTransformer(), EmotionClassifier("real-only"))
        found = cross_validate(
            pipeline,
            TABLE.features,
            TABLE.labels,
            cv=GroupKFold(2),
            params={"groups": TABLE.speakers},
            return_estimator=True,
        )
    assert [each[-1].predictor_.knows_speakers for each in found["estimator"]] == [True, True]
    assert not EmotionClassifier().fit(TABLE.features, TABLE.labels).predictor_.knows_speakers


def test_a_model_of_release_0_2_0_loads():
    """Its logit for "sad" is the z-score of loudness, by mean 10 and spread 2, plus 1."""
    model = load_model(FIXTURES / "model_v1.npz")
    assert model.predict_proba(pd.DataFrame({"pitch": [0], "loudness": [12]}))[0, 1] == pytest.approx(
        1 / (1 + np.exp(-2))
    )


def test_recordings_get_one_answer_each_and_a_long_one_its_segments_mean(tmp_path):
    files = [save(tmp_path / f"{n}.wav", voice(1, 100 + 3 * n + 150 * (n % 2))) for n in range(12)]
    model = EmotionClassifier(feature_set="gemaps").fit(files, ["low", "high"] * 6, np.arange(12) // 4)
    hum = np.random.default_rng(0).normal(0, 0.002, 64_000)
    long = save(tmp_path / "long.flac", np.r_[voice(20, 110), np.zeros(64_000), voice(4, 270), hum])
    timeline = model.timeline(long)
    assert timeline.label.tolist() == ["low"] * 5 + ["", "high", ""]
    assert (timeline.start.tolist(), timeline.end.iloc[-1]) == (list(range(0, 32, 4)), 32)
    paths = [files[1], str(long), files[1], save(tmp_path / "hum.wav", hum), save(tmp_path / "none.wav", 0 * hum)]
    assert model.predict(paths).tolist() == ["high", "low", "high", "", ""]
    np.testing.assert_allclose(model.predict_proba(long)[0], timeline[["p_high", "p_low"]].mean())
    assert model.predict(paths[-1]).tolist() == [""]
    for path, cause in ((tmp_path / "absent.wav", "absent.wav: unreadable"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=cause):
            model.predict([files[0], path])


class Telling(Sampler):
    """Knows what a few rows cannot show: class n lies far out along feature n."""

    self_labelled_rows_ = 1000  # which gives its rows the largest weight

    def _learn(self, table, run):
        return {}

    def _generate(self, label, sizes, random):
        return (50 + 30 * np.eye(self.n_features_in_)[[label] * size] for size in sizes)


def test_a_sampler_is_chosen_for_a_clear_gain_and_without_the_test_labels():
    table = made_up.target(speakers=15, per_speaker=1, width=400, gap=3)
    fold = Experiment(table, table.take(np.arange(0)), None, table.classes).within[0]
    relabelled = replace(fold, test=replace(fold.test, labels=fold.test.labels[::-1]))
    first, second, idle = (
        Trial(each, None, [FitBest(samplers)], 0).run(TrainingRun())[0]
        for each, samplers in (
            (fold, [NoiseSampler(), Telling()]),
            (relabelled, [NoiseSampler(), Telling()]),
            (fold, [NoiseSampler()]),
        )
    )
    assert (str(first["facts/sampled"]), str(idle["facts/sampled"])) == ("Telling", "none")
    np.testing.assert_equal(first, second)
    np.testing.assert_array_equal(first["real-only"], idle["by_training"])


def test_it_loads_no_tensorflow():
    program = "import sys, ser_gan.demo; ser_gan.EmotionClassifier().fit(ser_gan.demo.load('emodb'))"
    done = subprocess.run([sys.executable, "-c", f"{program}; assert 'tensorflow' not in sys.modules"])
    assert done.returncode == 0
