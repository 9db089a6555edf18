"""Tells a pause from speech by its level alone, without regard to the rest of its recording."""

import numpy as np

FRAME_SECONDS = 0.05
FAINT, QUIET = -65, -35  # dB below full scale
STEADY_RANGE = 6  # dB between the softer and the loudest frames; syllables give far more


def may_be_speech(samples: np.ndarray, rate: int) -> bool:
    """Returns False for sound that is faint, or else both quiet and steady, as a room's noise or a hum is."""
    size = min(len(samples), round(FRAME_SECONDS * rate))
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    # Speech too soft to rise above a room's rumble still shows in the differences between samples.
    levels = 10 * np.log10(np.stack([frames.var(axis=1), np.diff(frames, prepend=frames[:, :1]).var(axis=1)]) + 1e-12)
    softer, loudest = np.percentile(levels, [25, 98], axis=1)
    return bool(loudest[0] > QUIET or (loudest[0] > FAINT and (loudest - softer).max() > STEADY_RANGE))
