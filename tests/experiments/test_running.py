"""What a command's worker keeps between trials, and what it says when the disk fills."""

import errno
import os
import re
import resource
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import joblib
import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from experiments.cli.log_names import run_folder
from experiments.cli.meter import Meter
from experiments.reporting.board import Board, Log
from experiments.studies import comparison
from experiments.studies.thesis_conditions import uar_conditions
from ser_gan.classifiers import NeuralNet
from ser_gan.evaluation import costs
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition
from ser_gan.evaluation.experiment import Experiment, ExperimentSettings
from ser_gan.evaluation.fitting import Fit
from ser_gan.evaluation.runner import Observer, Runner
from ser_gan.models.classifier import EmotionClassifiers
from ser_gan.presets import FAST, SHORT, THESIS
from ser_gan.runtime.workers import worker_pool
from ser_gan.samplers import NoiseSampler
from ser_gan.tables import folds
from tests import made_up
from tests.experiments.conftest import NAMED, start

FREES_MODELS = True
TARGET = made_up.target()


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_worker_traces_a_step_once_for_all_folds(monkeypatch):
    traced, step = [], EmotionClassifiers.step
    monkeypatch.setattr(EmotionClassifiers, "step", lambda *inputs: traced.append(1) or step(*inputs))
    target, network = made_up.target(("a", "b")), NeuralNet(replace(made_up.NETWORK, epochs=1, hidden=(3, 3)), 1)
    condition = Condition(
        folds.cross_validation(target, target.classes, made_up.source())[:2], Classify("real", network)
    )
    assert (len(Runner()([condition])[condition].results), len(traced)) == (2, 1)


def test_tensorboard_reads_back_what_was_logged(tmp_path):
    board = Board(lambda title, share, reused: None, "syn", log=Log(str(tmp_path)))
    board.scalars(3, {"test_loss": 0.5})
    board.scalars(7, {"test_loss": 0.25})
    board.outcome({"rate": 0.1}, "Svm", 62.5, ["a", "b"], np.eye(2))
    logs = EventAccumulator(str(tmp_path), tensor_size_guidance={"scalars": 0}).Reload()

    def logged(tag):
        return [(event.step, make_ndarray(event.tensor_proto).tolist()) for event in logs.Tensors(tag)]

    assert logged("3 Classifiers/test_loss: Syn.") == [(3, 0.5), (7, 0.25)]
    assert logged("3 Classifiers/uar: Syn. (SVM)") == [(0, 62.5)]
    assert logs.SummaryMetadata(picture := "5 Confusion matrices/Syn. (SVM)").plugin_data.plugin_name == "images"
    assert logged(picture)[0][1][2].startswith(b"\x89PNG")


def test_runs_on_other_rows_or_seeds_never_share_a_name(tmp_path):
    first, second = (
        Condition(folds.cross_validation(table, table.classes, made_up.source())[:1], Fit("a"), seeds=2).trials()
        for table in (TARGET, made_up.target(seed=1))
    )
    names = [run_folder(tmp_path, "fit ../x", trial) for trial in (*first, *second, first[1])]
    assert [path.name for path in names] == ["fold1", "fold1 (2)", "fold1 (3)", "fold1 (4)", "fold1 (2)"]
    assert {path.parent for path in names} == {tmp_path / "fit .._x/real rows"}


@pytest.mark.parametrize("room", [0, 60, 1000])
def test_a_disk_that_fills_under_the_logs_is_one_plain_error(room, tmp_path):
    board = Board(lambda title, share, reused: None, log=Log(tmp_path))
    with pytest.raises(OSError) as caught, files_limited_to(room):
        for step in range(100):
            board.scalars(step, {"loss": 1.0})
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path))


def test_a_disk_with_no_room_for_the_progress_files_is_named(tmp_path):
    with (
        pytest.raises(OSError) as caught,
        files_limited_to(8),
        Meter(lambda *counts: None).following([{"a": 1}], 0, tmp_path),
    ):
        pass
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path))


def test_one_bar_spans_all_batches_and_what_follows_them(tmp_path):
    shown = []
    meter = Meter(lambda done, total, reused: shown.append((done - 1, total - 1)), closing=10)
    for work, later in ((30, 50), (60, 0)):
        with meter.following([{"a-1": work}], later, tmp_path) as (file,):
            file.advance("", 1, reused=False)
    assert next(pair for pair in shown if pair[0]) == (30, 90) and shown[-1] == (90, 100)


def test_compare_foresees_about_the_work_that_it_goes_on_to_ask_for():
    class Totals(Observer):
        def watching(self, plans, later, pool):
            batches.append((costs.total_work(plans.values()), costs.total_work(later.values())))
            return super().watching(plans, later, pool)

    batches, preset = [], replace(FAST, gan=made_up.GAN, real=made_up.NETWORK, real_syn=made_up.NETWORK)
    experiment = Experiment(
        TARGET,
        made_up.source().take(np.arange(0)),
        None,
        TARGET.classes,
        ExperimentSettings(preset, folds="2", repeats=1),
    )
    comparison.measure(experiment, Runner(observer=Totals()), methods=["noise", "mixup"])
    (_, after_real_rows), (added, after_added), (first_validation, the_rest), *_ = batches
    assert (after_real_rows, after_added) == pytest.approx((added + after_added, first_validation + the_rest))


def table_4_3_trials(preset):
    settings = ExperimentSettings(preset, emotions=TARGET.classes)
    experiment = Experiment(TARGET, made_up.source(), None, TARGET.classes, settings)
    return [trial for condition in uar_conditions(experiment, False, (0.0, 2.0)) for trial in condition.trials()]


def all_work(trials):
    return sum(sum(plan.values()) for plan in costs.plans(trials, lambda key: False).values())


def test_the_estimate_for_short_is_that_of_short_itself_and_at_most_a_tenth():
    thesis, short = table_4_3_trials(THESIS), table_4_3_trials(SHORT)
    assert costs.work_when_short(thesis) == pytest.approx(all_work(short))
    assert all_work(short) <= all_work(thesis) / 10


@pytest.mark.parametrize(("flags", "offered"), [((), True), (("--epochs=1999",), False), (("--preset=short",), False)])
def test_the_thesis_preset_names_short_with_its_time(tables, tmp_path, flags, offered):
    small = ("--generator_hidden=4", "--discriminator_hidden=4", "--batch_size=2", "--jobs=1", f"--out_dir={tmp_path}")
    with start("exp2_within", *NAMED, *small, *flags, cwd=tables) as process:
        estimate = next(line for line in process.stdout if line.startswith("Training will take about"))
        process.kill()
    assert bool(re.search(r"--preset=short trains the same networks in about [\d.]+ \w+\.$", estimate)) == offered


def test_validation_folds_take_as_many_synthetic_rows_as_real_ones_but_at_least_50():
    def counts(per_speaker):
        fold = folds.cross_validation(made_up.target(per_speaker=per_speaker), TARGET.classes, made_up.source())[0]
        both = [fold, folds.validation_folds(fold, 2)[0]]
        condition = Condition(both, Fit("real+syn"), lambda fold: NoiseSampler(), as_predicted=True)
        return [trial.rows_per_class for trial in condition.trials()]

    assert (counts(3), counts(20)) == ([1000, 50], [1000, 80])  # 4 of the 8 training speakers


def grown(megabytes):
    vars(sys).setdefault("held", []).append(np.ones(megabytes * 125_000))
    time.sleep(1.1 * bool(megabytes))  # joblib looks at a worker's memory once a second
    return os.getpid()


def test_a_worker_that_loads_another_model_is_not_replaced():
    assert len(set(worker_pool(2)(joblib.delayed(grown)(size) for size in (1, 1, 400, 400, 1, 1)))) == 2
