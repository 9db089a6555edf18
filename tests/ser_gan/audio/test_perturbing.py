"""Copies of a clip, as if it were recorded elsewhere."""

import numpy as np
import pytest
from scipy import signal

from ser_gan.audio.perturbing import perturbed
from tests.data_prep.made_up_audio import voice

CLIP = (voice(1.0, pitch=200) * 32_768).astype(np.int16)


def test_the_sound_the_seed_and_the_number_decide_a_copy():
    first = perturbed(CLIP, 16_000, 0, 1).tobytes()
    assert perturbed(CLIP.copy(), 16_000, 0, 1).tobytes() == first
    assert first not in (perturbed(CLIP, 16_000, 1, 1).tobytes(), perturbed(CLIP, 16_000, 0, 2).tobytes())


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("rate", [8_000, 48_000])
def test_a_copy_keeps_its_pitch_and_tempo_and_is_never_clipped(seed, rate):
    clip = (voice(1.0, 200, rate) * 70_000).astype(np.int16)
    copy = perturbed(clip, rate, seed, 1)
    hertz, power = signal.welch(copy.astype(float), rate, nperseg=rate // 10)
    assert abs((hertz[power.argmax()] + 100) % 200 - 100) <= 0.1 * hertz[power.argmax()]
    assert rate <= len(copy) <= 2.6 * rate and abs(copy.astype(int)).max() < 32_767
    loud = np.flatnonzero(abs(copy) > 0.5 * abs(copy).max())
    assert loud[-1] - loud[0] <= 1.05 * rate
