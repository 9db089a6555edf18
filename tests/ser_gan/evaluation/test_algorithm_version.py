"""Stored work is reused by its algorithm's version, so what is computed must not change under one version."""

from dataclasses import replace

import numpy as np
import pytest

from ser_gan import samplers
from ser_gan.classifiers import Linear, NeuralNet
from ser_gan.evaluation.trials import Trial
from ser_gan.runtime.store import ALGORITHM_VERSION, GENERATOR_VERSION
from ser_gan.runtime.training_run import TrainingRun
from ser_gan.tables import folds
from tests import made_up

TARGET, SOURCE = made_up.target(("a", "b"), gap=1), made_up.source()
SAMPLERS = {
    "fast": samplers.CycleGANSampler(SOURCE, preset=replace(made_up.GAN, lambda_mean_std=10), domain_shift=1),
    "thesis": samplers.CycleGANSampler(
        SOURCE,
        preset=replace(made_up.GAN, pretrain_epochs=3, residual=False, scaling="minmax", recoloured_components=0),
    ),
    "cgan": samplers.ConditionalGANSampler(preset=made_up.CGAN, autoencoder=replace(made_up.AAE, epochs=1)),
    "mean_shift": samplers.MeanShiftSampler(SOURCE),
    "self_training": samplers.SelfTrainingSampler(made_up.target(("a", "b"), gap=1, seed=3)),
    "mixup": samplers.MixupSampler(),
    "noise": samplers.NoiseSampler(),
}
RECORDED = {
    (3, 1): {
        "fast": [3.95847, 0.57409, 0.6011],
        "thesis": [2.22771, 0.69109, 0.60843],
        "cgan": [0.76685, 0.46435, 0.51867],
        "mean_shift": [0.89894, 0.48748, 0.59925],
        "self_training": [0.7914, 0.5475, 0.60226],
        "mixup": [0.58235, 0.55791, 0.60084],
        "noise": [1.05434, 0.44433, 0.60646],
    }
}


def computed(name):
    """A number that depends on the sampler's rows, and one for each classifier that trains on them."""
    fold = folds.cross_validation(TARGET, TARGET.classes, SOURCE)[0]
    data = Trial(fold, SAMPLERS[name].set_params(random_state=0), [], 0, scale_apart=False).training_set
    values = [np.abs(data.rows[-5:]).mean()]
    for classifier in (NeuralNet(replace(made_up.NETWORK, epochs=1, real_share=0.5), 1), Linear()):
        learned = classifier.train(data, 0, TrainingRun(), lambda predict: {})
        values.append(classifier.probabilities(learned, data.rows[:3])[..., 0].mean())
    return values


@pytest.mark.parametrize("name", SAMPLERS)
def test_results_change_only_with_the_version(name):
    """If this fails after an intended change, raise the versions as store.py says, and record the new values."""
    assert computed(name) == pytest.approx(RECORDED[ALGORITHM_VERSION, GENERATOR_VERSION][name], rel=2e-3)
