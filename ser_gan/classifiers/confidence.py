"""How far a model's answer can be trusted: how unlike its training rows a row is, and calibrated probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

USUAL_PERCENTILES = (1, 99)
MOST_RANGE_ROWS = 10_000
# A row's rank is the share of held-out speakers' rows that lay nearer to the training rows than it does.
DOUBTFUL_RANK, UNFAMILIAR_RANK = 0.9, 0.98
LEAST_TRUST = 0.16  # across four open corpora, a model's answers are right this much of the way from chance to always
FOREIGN_TRUST, WHISPER_FOREIGN_TRUST = 0.3, 0.55  # the same for a model with weights for unfamiliar rows


class UsualRange(NamedTuple):
    """The z-scores between which each feature lies in nearly all training rows."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray) -> UsualRange:
        by_feature = np.sort(scores[:: 1 + len(scores) // MOST_RANGE_ROWS].T.copy())  # quicker than partitioning alone
        return cls(*np.percentile(by_feature, USUAL_PERCENTILES, axis=1))

    def distance(self, scores: np.ndarray) -> np.ndarray:
        """How far outside the range each row lies. Many features a little outside count more than one far outside."""
        return np.sqrt(np.maximum(self.low - scores, scores - self.high).clip(0, 1)).mean(axis=1)


def ranks(distances: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Each distance's rank among the sorted distances of held-out rows."""
    return np.searchsorted(held_out, distances) / len(held_out)


def trust_at(rank: np.ndarray, least: float = LEAST_TRUST) -> np.ndarray:
    """A rank that is not known gets full trust."""
    return np.interp(np.nan_to_num(rank), (DOUBTFUL_RANK, UNFAMILIAR_RANK), (1, least))


def trusted_probabilities(logits: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The model's probabilities as far as they are trusted, and equal ones for the rest. Their order stays."""
    return trust[:, None] * softmax(logits, axis=1) + (1 - trust[:, None]) / logits.shape[1]


def sharpness_for(logits: np.ndarray, trust: np.ndarray, truth: np.ndarray) -> float:
    """Returns the factor on the logits at which fully trusted held-out rows are as confident as they are accurate.

    The others are left out, or their doubt would have to be made up for with certainty about the rest.
    """
    logits, truth = logits[trust == 1], truth[trust == 1]
    if not len(truth):
        return 1.0
    accuracy = ((logits.argmax(axis=1) == truth).sum() + 1) / (len(truth) + 2)  # a few rows prove no certainty
    exponents = np.linspace(-7, 3, 101)
    confidences = [softmax(logits * np.exp(power), axis=1).max(axis=1).mean() for power in exponents]
    return float(np.exp(np.interp(accuracy, confidences, exponents)))
