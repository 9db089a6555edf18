from dataclasses import replace

import numpy as np

from ser_gan.samplers import MeanShiftSampler
from ser_gan.tables.recolouring import Recolouring
from tests import made_up


def test_all_components_give_the_targets_covariance_and_keep_the_mean():
    random = np.random.default_rng(0)
    source, deviations = ((random.normal(size=(500, 4)) @ random.normal(size=(4, 4))).astype(np.float32) for _ in "st")
    deviations -= deviations.mean(axis=0)
    recoloured = Recolouring.fit(source + 3, deviations, 100).apply(source + 3)
    np.testing.assert_allclose(np.cov(recoloured.T), np.cov(deviations.T), atol=1e-3)
    np.testing.assert_allclose(recoloured.mean(axis=0), source.mean(axis=0) + 3, atol=1e-4)


def test_nothing_changes_without_components_or_without_spread():
    source = made_up.source().features
    for deviations, count in ((source, 0), (0 * source, 5)):
        np.testing.assert_array_equal(Recolouring.fit(source, deviations, count).apply(source.copy()), source)


def test_a_domain_shift_moves_each_row_to_a_source_speakers_mean():
    target = made_up.target()
    source = replace(made_up.target(seed=3, speakers=2, per_speaker=10), labels=None)
    source.features[:40] += 15

    def rows(shift):
        return next(MeanShiftSampler(source, domain_shift=shift, random_state=0).learn(target).sample())[0]

    offsets = source.features.reshape(2, 40, -1).mean(axis=1) - target.features.mean(axis=0)
    misses = abs((rows(1) - rows(0))[:, None] - offsets).max(axis=2)
    assert misses.min(axis=1).max() < 1e-3
    assert set(misses.argmin(axis=1)) == {0, 1}
