"""Resuming, reuse and repeatability."""

from dataclasses import replace

import numpy as np
import pytest

from ser_gan.errors import DivergedError
from ser_gan.models import training
from ser_gan.models.cyclegan import CycleGan, Pretraining
from ser_gan.runtime.kept_models import keeping_models
from ser_gan.runtime.store import Checkpoint, Store
from ser_gan.runtime.training_run import Monitor, TrainingRun
from ser_gan.samplers import CycleGANSampler
from tests import made_up

SETTINGS = replace(made_up.GAN, pretrain_epochs=5, residual=False)
TARGET, SOURCE = made_up.target(("a", "b")), made_up.source()
ALL_STEPS = 2 * 5 + 12


@pytest.fixture(scope="module")
def kept():
    return {}


@pytest.fixture(autouse=True)
def as_in_a_worker(kept):
    with keeping_models(kept):
        yield


class Counting(Monitor):
    def __init__(self, stop_at=None):
        self.steps, self.stop_at = 0, stop_at

    def advance(self, work, reused=False):
        self.steps += not reused
        if self.steps == self.stop_at:
            raise KeyboardInterrupt


def learn(folder=None, monitor=None, settings=SETTINGS, target=TARGET, source=SOURCE, seed=0):
    run = TrainingRun(Store(folder), monitor or Monitor())
    return CycleGANSampler(source, preset=settings, random_state=seed).learn(target, run).arrays_


def steps_taken(folder, **changes):
    learn(folder, monitor := Counting(), **changes)
    return monitor.steps


@pytest.mark.parametrize("stop_at", [3, 8, 15, ALL_STEPS])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch, stop_at):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training, "CHECKPOINT_TIME_SHARE", 1e9)
    with pytest.raises(KeyboardInterrupt):
        learn(tmp_path, Counting(stop_at))
    learn(seed=1)  # leaves other weights and optimiser state in the reused model
    resumed = learn(tmp_path, monitor := Counting())
    assert monitor.steps == ALL_STEPS - stop_at + 1
    np.testing.assert_equal(resumed, learn())
    assert not list(tmp_path.glob("*/checkpoint.npz"))


def test_a_damaged_checkpoint_is_trained_again_from_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        learn(tmp_path, Counting(15))
    (checkpoint,) = tmp_path.glob("*/checkpoint.npz")
    content = bytearray(checkpoint.read_bytes())
    content[content.index(b"PK\x01\x02") + 33] = 0x7F  # the first member's comment now swallows all the others
    checkpoint.write_bytes(content)
    resumed = learn(tmp_path, monitor := Counting())
    assert monitor.steps == 12
    np.testing.assert_equal(resumed, learn())


def test_finished_work_is_reused_and_stale_work_is_not(tmp_path):
    assert steps_taken(tmp_path) == ALL_STEPS
    assert steps_taken(tmp_path) == 0
    assert steps_taken(tmp_path, settings=replace(SETTINGS, lambda_cls=3)) == 12
    assert steps_taken(tmp_path, settings=replace(SETTINGS, pretrain_learning_rate=1e-3)) == ALL_STEPS
    assert steps_taken(tmp_path, seed=1) == ALL_STEPS
    assert steps_taken(tmp_path, source=made_up.source(seed=2)) == ALL_STEPS
    assert steps_taken(tmp_path, target=replace(TARGET, labels=TARGET.labels[::-1])) == ALL_STEPS


def test_a_truncated_result_is_made_again(tmp_path):
    first = learn(tmp_path)
    for file in tmp_path.glob("*/result.npz"):
        file.write_bytes(file.read_bytes()[:500])
    np.testing.assert_equal(learn(tmp_path), first)


@pytest.mark.parametrize("kind", [CycleGan, Pretraining])
def test_the_step_is_traced_once_for_all_folds_and_lambdas(kind, monkeypatch, kept):
    traced, step = [], kind.step
    kept.pop(kind, None)
    monkeypatch.setattr(kind, "step", lambda *inputs: traced.append(1) or step(*inputs))
    for seed, lambda_cls in enumerate((1, 2, 3)):
        learn(settings=replace(SETTINGS, lambda_cls=lambda_cls), target=made_up.target(("a", "b"), speakers=4 + seed))
    assert len(traced) == 1


def test_a_diverged_gan_stops_and_stores_nothing(tmp_path):
    with pytest.raises(DivergedError, match=r"diverged at step \d+"):
        learn(tmp_path, settings=replace(SETTINGS, learning_rate=1e4))
    assert not list(tmp_path.glob("syn*/result.npz"))


class Scripted:
    """Stands in for a model: each step's loss is its input."""

    weights = ()

    def __init__(self):
        self.seeds = []

    def run_step(self, seed, loss):
        self.seeds.append(seed)
        return {"loss": loss}

    def get_weights(self):
        return []

    def set_weights(self, weights):
        pass


def history_of(model, losses, checkpoint=None):
    return training.train(
        model, len(losses), lambda step: (losses[step],), 0, TrainingRun(checkpoint=checkpoint or Checkpoint())
    )


def test_the_history_holds_the_mean_of_each_window_and_each_step_has_its_own_dropout():
    history = history_of(model := Scripted(), range(40))
    assert history["step"].tolist() == list(range(2, 41, 2))
    assert history["loss"].tolist() == np.arange(0.5, 40, 2).tolist()
    assert len(set(model.seeds)) == 40


@pytest.mark.parametrize("loss", [np.nan, -np.inf, 1e7])
def test_any_wild_loss_is_divergence(loss):
    with pytest.raises(DivergedError, match="at step 2"):
        history_of(Scripted(), [1, loss, 1])


def test_a_shorter_run_does_not_take_a_longer_ones_checkpoint(tmp_path):
    checkpoint = Store(tmp_path).lasting_checkpoint("key")
    history_of(Scripted(), range(5), checkpoint)
    assert history_of(Scripted(), range(3), checkpoint)["step"].tolist() == [1, 2, 3]
