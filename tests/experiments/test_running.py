"""What a command's worker keeps between trials, and what it says when the disk fills."""

import errno
import resource
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from experiments.cli.observer import progress_files
from experiments.reporting.board import Board
from ser_gan.classifiers import NeuralNet
from ser_gan.evaluation.classifying import Classify
from ser_gan.evaluation.conditions import Condition
from ser_gan.evaluation.runner import Runner
from ser_gan.models.classifier import EmotionClassifiers
from ser_gan.tables import folds
from tests import made_up

FREES_MODELS = True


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
    board = Board(str(tmp_path), lambda title, share, reused: None)
    board.scalars(3, {"loss": 0.5})
    board.scalars(7, {"loss": 0.25})
    board.outcome({"rate": 0.1}, 62.5, ["a", "b"], np.eye(2))
    logs = EventAccumulator(str(tmp_path), tensor_size_guidance={"scalars": 0}).Reload()

    def logged(tag):
        return [(event.step, make_ndarray(event.tensor_proto).tolist()) for event in logs.Tensors(tag)]

    assert (logged("loss"), logged("uar")) == ([(3, 0.5), (7, 0.25)], [(7, 62.5)])
    assert logs.SummaryMetadata("confusion").plugin_data.plugin_name == "images"
    assert logged("confusion")[0][1][2].startswith(b"\x89PNG")


@pytest.mark.parametrize("room", [0, 60, 1000])
def test_a_disk_that_fills_under_the_logs_is_one_plain_error(room, tmp_path):
    board = Board(tmp_path, lambda title, share, reused: None)
    with pytest.raises(OSError) as caught, files_limited_to(room):
        for step in range(100):
            board.scalars(step, {"loss": 1.0})
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path))


def test_a_disk_with_no_room_for_the_progress_files_is_named(tmp_path):
    with pytest.raises(OSError) as caught, files_limited_to(8), progress_files([{"step": 1.0}], tmp_path):
        pass
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path))
