"""Logistic regression: the strongest real-only rival, and the model that `fit` saves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from ser_gan.archives import Arrays
from ser_gan.classifiers.base import TrainingSet, Watch, balance, best_on_validation
from ser_gan.store import Slot
from ser_gan.workspace import Monitor

LIMIT = 3.0  # standard deviations; many openSMILE features have long tails
LEAST_PROBABILITY = 1e-6  # a validation split may lack a rare class


def _relevance(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A factor for each feature: the root of the spread of its class means. The squares average 1."""
    members = (labels == np.unique(labels)[:, None]) * weights
    spread = ((members / members.sum(axis=1, keepdims=True)).astype(np.float32) @ rows).std(axis=0)
    return np.sqrt(spread / spread.mean()) if spread.any() else np.ones_like(spread)


def _solutions(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, c_values: Sequence[float]
) -> Iterator[Arrays]:
    """The model at each C."""
    rows = rows.clip(-LIMIT, LIMIT)
    relevance = _relevance(rows, labels, weights)
    rows *= relevance
    model = LogisticRegression(warm_start=True, tol=1e-3, max_iter=2000)
    for c in c_values:
        model.set_params(C=c).fit(rows, labels, weights)
        logits = np.column_stack([model.coef_ * relevance, model.intercept_])
        if len(logits) == 1:  # of two classes, scikit-learn keeps only the second's logit
            logits = np.vstack([np.zeros_like(logits), logits])
        yield {"weights": logits, "limit": np.array(LIMIT), "facts/C": np.array(c)}


@dataclass(frozen=True)
class Linear:
    """Logistic regression on clipped z-scores, with balanced classes.

    Features that tell the classes apart are penalised less. Among several values, C is tuned by
    the likelihood on validation speakers, which is less noisy than their UAR.
    """

    c_values: tuple[float, ...] = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
    synthetic_weight: float = 0.1  # of all synthetic rows together, against all real ones

    def work(self, real: int, synthetic: int, width: int) -> float:
        return 3e3 * (real + synthetic) * width * len(self.c_values)

    def fit(self, data: TrainingSet) -> Arrays:
        def likelihoods(
            rows: np.ndarray, labels: np.ndarray, unseen: np.ndarray, truth: np.ndarray
        ) -> Iterator[np.ndarray]:
            is_true = truth[:, None] == np.unique(labels)
            for learned in _solutions(rows, labels, balance(labels), self.c_values):
                yield np.log((self.probabilities(learned, unseen)[0] * is_true).sum(axis=1) + LEAST_PROBABILITY)

        c = best_on_validation(data, self.c_values, likelihoods)
        real, synthetic = map(balance, np.split(data.labels, [data.real_count]))
        if len(real) and len(synthetic):
            synthetic *= self.synthetic_weight * len(real) / len(synthetic)
        return next(_solutions(data.rows, data.labels, np.concatenate([real, synthetic]), [c]))

    def train(self, data: TrainingSet, seed: int, checkpoint: Slot, monitor: Monitor, watch: Watch) -> Arrays:
        learned = self.fit(data)
        monitor.advance(self.work(len(data.rows), 0, data.rows.shape[1]))
        return learned

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        weights, limit = learned["weights"].astype(np.float64), float(learned["limit"])
        return softmax(rows.clip(-limit, limit) @ weights[:, :-1].T + weights[:, -1], axis=-1)[None]
