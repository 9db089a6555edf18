from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ser_gan import demo
from ser_gan.classifiers import Linear, NeuralNet, Svm
from ser_gan.classifiers.base import TrainingSet
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.descriptions import Compressed, Describe, Novelty
from ser_gan.evaluation.scores import Score
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.samplers import AutoEncoderSampler, CycleGANSampler, NoiseSampler
from ser_gan.samplers.prior import nearest_component
from ser_gan.tables import folds
from tests import made_up

TARGET, SOURCE = made_up.target(), made_up.source()
NETWORK = NeuralNet(made_up.NETWORK, 2)
ALL = [
    Classify("syn", NETWORK, real=False),
    Classify("both", NETWORK),
    Classify("linear", Linear()),
    Classify("svm", Svm((1, 10))),
]


def split(target):
    return folds.cross_validation(target, target.classes, SOURCE)


def trial(fold, measurements=(), **options):
    return Trial(fold, CycleGANSampler(fold.source, preset=made_up.GAN, random_state=0), measurements, 0, **options)


def uars(target):
    made = split(target)
    results = [trial(fold, ALL).run(TrainingRun()) for fold in made]
    return [Score(made, [fold[n]["by_itself"] for fold in results]).mean for n in range(len(ALL))]


def test_separable_classes_are_learned_and_shuffled_labels_give_chance():
    target = made_up.target(per_speaker=10)
    assert min(uars(target)) > 80
    shuffled = replace(target, labels=np.random.default_rng(0).permutation(target.labels))
    assert uars(shuffled) == pytest.approx([25] * len(ALL), abs=6)


def test_changing_a_test_fold_leaves_its_gan_unchanged():
    tested = np.isin(TARGET.speakers, split(TARGET)[0].test.speakers)
    changed = replace(
        TARGET,
        features=np.where(tested[:, None], 1000 * TARGET.features, TARGET.features),
        labels=np.where(tested, TARGET.labels[::-1], TARGET.labels),
    )
    first, second, other_fold = (trial(fold).fitted_sampler.arrays_ for fold in (split(TARGET)[0], *split(changed)[:2]))
    np.testing.assert_equal(first, second)
    assert not np.array_equal(first["scaler"], other_fold["scaler"])


def test_test_labels_change_no_prediction():
    fold = split(TARGET)[0]
    relabelled = replace(fold, test=replace(fold.test, labels=fold.test.labels[::-1]))
    for first, second in zip(*(trial(part, ALL).run(TrainingRun()) for part in (fold, relabelled)), strict=True):
        np.testing.assert_array_equal(first["by_itself"], second["by_itself"])


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_predictions_equal_scikit_learns_under_both_scalings(classes):
    fold = split(made_up.target(classes, per_speaker=8, gap=1))[0]
    fold = replace(fold, test=replace(fold.test, features=fold.test.features + 5))
    scaler = StandardScaler().fit(fold.train.features)
    views = {
        "by_training": scaler.transform(fold.test.features),
        "by_itself": StandardScaler().fit_transform(fold.test.features),
    }
    for ours, theirs in ((Linear((0.1,)), LogisticRegression(C=0.1)), (Svm((10,)), SVC(C=10))):
        (result,) = Trial(fold, None, [Classify("any", ours)], 0).run(TrainingRun())
        theirs.fit(scaler.transform(fold.train.features), fold.train.class_numbers(classes))
        for name, rows in views.items():
            assert result[name][0].tolist() == theirs.predict(rows).tolist()


def test_real_and_synthetic_rows_are_each_z_scored_and_described_in_original_units():
    job = trial(split(TARGET)[0], [Describe()])
    data = job.training_set
    assert len(data.rows) == 96 + 4 * 60
    for part in np.split(data.rows, [96]):
        np.testing.assert_allclose([part.mean(axis=0), part.std(axis=0) - 1], 0, atol=1e-5)
    by_class = [[rows.mean(axis=0), rows.std(axis=0)] for rows, _ in job.fitted_sampler.sample()]
    np.testing.assert_allclose(job.run(TrainingRun())[0]["class_moments"], by_class, rtol=1e-4)


def test_the_pool_of_a_pass():
    labels = np.array([0] * 9 + [1] * 3 + [0, 1] * 20)
    data = TrainingSet(np.zeros((52, 1)), labels, np.arange(12), 2)

    def draws(**settings):
        return np.bincount(NeuralNet(replace(made_up.NETWORK, **settings), 1).pool(data, 0)).tolist()

    assert draws() == [1] * 52
    assert draws(synthetic_draws=120) == [1] * 12 + [3] * 40
    assert draws(balanced=True) == [1] * 9 + [3] * 3 + [1] * 40
    assert draws(synthetic_draws=120, real_share=0.5) == [10] * 12 + [3] * 40


def test_a_class_absent_from_a_test_fold_is_left_out_of_its_uar():
    made = split(TARGET.take((TARGET.labels != "sad") | ~np.isin(TARGET.speakers, ["s00", "s05"])))
    score = Score(made, [np.zeros((1, len(fold.test)), int) for fold in made])
    assert made[0].untested_classes == ["sad"]
    assert score.uars[0] == pytest.approx([100 / 3, 25, 25, 25, 25])
    assert score.confusion[:, 0].tolist() == [100] * 4


def test_the_autoencoders_codes_gather_at_their_components():
    fold = split(made_up.target(per_speaker=6, gap=5))[0]
    (result,) = Trial(fold, AutoEncoderSampler(preset=made_up.AAE, random_state=0), [Compressed("code")], 0).run(
        TrainingRun()
    )
    assert (nearest_component(result["codes/train"], 4) == fold.train.class_numbers(fold.train.classes)).mean() > 0.9


def test_copies_of_training_rows_are_at_distance_zero():
    (result,) = Trial(split(TARGET)[0], NoiseSampler(scale=0, random_state=0), [Novelty()], 0).run(TrainingRun())
    assert result["synthetic"].max() < 0.01 < 1 < result["test"].min()


def test_one_wild_feature_does_not_make_rows_look_new():
    fold = split(TARGET)[0]
    fold.test.features[:, 0] = 1e5
    (result,) = Trial(fold, NoiseSampler(scale=0, random_state=0), [Novelty()], 0).run(TrainingRun())
    assert result["test"].max() < 6 * made_up.WIDTH**0.5


def test_wild_values_in_synthetic_rows_do_not_spoil_the_classifier():
    table = demo.load("emodb")
    rows, labels = StandardScaler().fit_transform(table.features), table.class_numbers(table.classes)
    rows[:, :8] = 0

    def weights():
        return Linear((0.003,), 3).fit(TrainingSet(rows, labels, table.speakers[:100], 4))["weights"][:, 8:-1]

    calm, random = weights(), np.random.default_rng(0)
    rows[random.integers(100, len(rows), 24), np.arange(24) % 8] = 1e6
    assert np.linalg.norm(weights() - calm) < 0.1 * np.linalg.norm(calm)


@pytest.mark.parametrize("speakers", [TARGET.speakers, None])
def test_testing_the_same_rows_again_does_not_narrow_an_interval(speakers):
    fold = replace(split(TARGET)[0], test=replace(TARGET, speakers=speakers))
    first, second = np.random.default_rng(0).integers(4, size=(2, 1, 120))
    once, thrice = (Score([fold] * n, [first] * n).gain_over(Score([fold] * n, [second] * n)) for n in (1, 3))
    assert vars(thrice) == pytest.approx(vars(once))


def test_folds_that_test_different_classes_can_be_scored_together():
    """Eight speakers are angry and happy, and two are neutral and sad. The method always says angry."""
    made = split(TARGET.take(np.isin(TARGET.labels, ["angry", "happy"]) == (TARGET.speakers < "s08")))
    angry, right = ([guess(fold)[None] for fold in made] for guess in (lambda fold: 0 * classes(fold), classes))
    assert Score(made, angry).mean == 40  # three folds at 50, and two at 25
    assert Score(made, angry, may_pool=True).mean == 25
    assert Score(made, right, may_pool=True).gain_over(Score(made, angry, may_pool=True)).points == pytest.approx(75)
    assert Score(made, angry, may_pool=True).gain_over_chance.points == pytest.approx(0)


@pytest.mark.parametrize(("speakers", "clear"), [(4, False), (5, True)])
def test_a_clear_gain_rests_on_five_rows_at_least(speakers, clear):
    """One row of each speaker is gained, so every draw of speakers gains. Four heads in a row happen once in 16."""
    fold = replace(split(TARGET)[0], test=TARGET.take(np.arange(12 * speakers)))
    better, worse = (
        Score([fold], [(classes(fold) + lost)[None] % 4]) for lost in (0, np.arange(12 * speakers) % 12 < 1)
    )
    assert better.gain_over(worse).low > 0
    assert (better.clearly_beats(worse), worse.clearly_beats(better)) == (clear, False)


def classes(fold):
    return fold.test.class_numbers(fold.train.classes)


def test_folds_that_test_every_class_are_averaged():
    made = split(TARGET.take((TARGET.speakers < "s09") | (np.arange(120) >= 116)))
    guesses = [(classes(fold) + (fold.name == "fold5"))[None] % 4 for fold in made]
    assert Score(made, guesses, may_pool=True).mean == 80
