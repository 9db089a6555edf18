"""The prior of Sahu's models: one two-dimensional Gaussian per class, evenly spaced on a circle."""

import numpy as np

RADIUS, RADIAL_VARIANCE, ACROSS_VARIANCE = 10.0, 10.0, 1.0


def draw_prior(labels: np.ndarray, classes: int, random: np.random.Generator) -> np.ndarray:
    """One point from each label's component."""
    along = random.normal(RADIUS, RADIAL_VARIANCE**0.5, len(labels))
    across = random.normal(0, ACROSS_VARIANCE**0.5, len(labels))
    points = (along + 1j * across) * np.exp(2j * np.pi * labels / classes)
    return np.column_stack([points.real, points.imag]).astype(np.float32)


def nearest_component(codes: np.ndarray, classes: int) -> np.ndarray:
    angles = np.arctan2(codes[:, 1], codes[:, 0])
    return np.round(angles * classes / (2 * np.pi)).astype(int) % classes
