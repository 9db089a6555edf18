"""What the benchmark counts and concludes. No test depends on a time."""

import numpy as np
import pytest

from experiments.benchmarking import limit, suite
from ser_gan.models.classifier import EmotionClassifiers


def test_the_limit_replays_every_product_of_a_step():
    inputs = (np.float32(0), np.zeros((1, 8, 30), np.float32), np.zeros((1, 8), np.int32))
    _, gflop = limit.products_alone(EmotionClassifiers((30, 20, 3), 0.0, 1), inputs)
    # The first layer needs no gradient for its input, so it has two products and the second has three.
    assert gflop * 1e9 == pytest.approx(2 * 8 * (2 * 30 * 20 + 3 * 20 * 3))


def test_a_missed_target_is_called_missed():
    measured = {"ratios": {"iteration_vs_plain": 1.3, "iteration_of_limit": 0.8}, "commands": {"help_seconds": 2}}
    _, targets = suite.sheets({"cores": 2, "seconds": {}, **measured})
    assert [row[-1] for row in targets.rows] == ["met", "MISSED", "MISSED"]
