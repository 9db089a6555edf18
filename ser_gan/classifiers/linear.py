"""Logistic regression: the strongest real-only rival, and the model that `fit` saves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from ser_gan.classifiers.base import TrainingSet, Watch, best_on_validation
from ser_gan.classifiers.prior import ABSENT_CLASS_LOGIT, completed, regression_from
from ser_gan.runtime.archives import Arrays
from ser_gan.runtime.training_run import TrainingRun

# A feature that barely varies in a few real rows can give new rows z-scores in the thousands, which stall the solver.
LARGEST_SYNTHETIC_SCORE = 20.0
FEW_ROWS_PER_CLASS = 30  # fewer need a larger C to move a regression off its prior
# From so many rows a class to so many, a regression without the prior gets this share. It halves what a donor can cost.
PLAIN_SHARES = (10, 50), (0, 0.5)


def balance(labels: np.ndarray) -> np.ndarray:
    """Row weights with a mean of 1, under which every class weighs the same."""
    _, members, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return len(labels) / (len(sizes) * sizes[members])


@dataclass(frozen=True)
class Linear:
    """Logistic regression with balanced classes. Among several values, C is tuned on validation speakers."""

    c_values: tuple[float, ...] = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
    synthetic_weight: float = 0.1  # of all synthetic rows together, against all real ones
    cautious: bool = False  # as in `best_on_validation`
    copy_weight: float = 0.0  # as `synthetic_weight`, of the perturbed copies

    def train(self, data: TrainingSet, seed: int, run: TrainingRun, watch: Watch) -> Arrays:
        return self.fit(data)

    def fit(self, data: TrainingSet) -> Arrays:
        def regression() -> LogisticRegression:
            return LogisticRegression(warm_start=True, tol=1e-3, max_iter=2000)

        def predict_each(rows: np.ndarray, labels: np.ndarray, unseen: np.ndarray) -> Iterator[np.ndarray]:
            model, weights = regression(), balance(labels)
            return (model.set_params(C=c).fit(rows, labels, weights).predict(unseen) for c in self.c_values)

        c = best_on_validation(data, self.c_values, predict_each, self.cautious)
        ends = [data.real_count, len(data.labels) - data.copy_count]
        real, synthetic, copies = map(balance, np.split(data.labels, ends))
        for part, weight in ((synthetic, self.synthetic_weight), (copies, self.copy_weight)):
            if len(real) and len(part):
                part *= weight * len(real) / len(part)
        rows = data.rows.clip(-LARGEST_SYNTHETIC_SCORE, LARGEST_SYNTHETIC_SCORE)
        rows[: data.real_count] = data.rows[: data.real_count]
        row_weights = np.concatenate([real, synthetic, copies])
        if data.prior is None:
            weights = _weights_of(regression().set_params(C=c).fit(rows, data.labels, row_weights), data)
        else:
            per_class, prior = (
                len(real) / data.classes,
                completed(data.prior, rows[: len(real)], data.labels[: len(real)]),
            )
            weights = regression_from(prior, rows, data.labels, row_weights, c * max(1, FEW_ROWS_PER_CLASS / per_class))
            if plain_share := float(np.interp(per_class, *PLAIN_SHARES)):
                weights += plain_share * (regression_from(0 * prior, rows, data.labels, row_weights, c) - weights)
        return {"weights": weights, "facts/C": np.array(c)}

    def probabilities(self, learned: Arrays, rows: np.ndarray) -> np.ndarray:
        return softmax(logits(learned["weights"], rows), axis=-1)[None]


def _weights_of(model: LogisticRegression, data: TrainingSet) -> np.ndarray:
    fitted = np.column_stack([model.coef_, model.intercept_])
    weights = np.zeros((data.classes, fitted.shape[1]), fitted.dtype)
    weights[np.setdiff1d(range(data.classes), model.classes_), -1] = ABSENT_CLASS_LOGIT
    weights[model.classes_[-len(fitted) :]] = fitted  # of two classes, scikit-learn keeps only the second's logit
    return weights


def logits(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each class's score for scaled rows. The last column of `weights` is the intercept."""
    weights = weights.astype(np.float64)
    return rows @ weights[:, :-1].T + weights[:, -1]
