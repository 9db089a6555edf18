"""Logistic regression that is drawn toward another corpus's weights instead of toward zero.

scikit-learn's has no such prior, so this one calls SciPy's L-BFGS, with the same loss.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.utils.extmath import randomized_svd

from ser_gan.runtime.randomness import generator_for

ABSENT_CLASS_LOGIT = -1e12
TOLERANCE, MOST_STEPS, KEPT_STEPS = 2e-3, 2000, 5
USUAL_CURVATURE, SAMPLED_ROWS, STEEP_AXES = 0.2, 600, 25
LEAST_FREEDOM = 0.2  # of a feature that the prior does not use, where an average one has 1.2


def completed(prior: np.ndarray, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fills each NaN row of `prior` with a mix of the others: those that the class's own rows are taken for.

    Left at zero, a class without a donor would lose its rows to the donors' class that is most like it.
    """
    known = ~np.isnan(prior[:, 0])
    filled = np.nan_to_num(prior)
    for label in np.intersect1d(np.flatnonzero(~known), labels):
        filled[label] = softmax(rows[labels == label] @ prior[known].T, axis=1).mean(axis=0) @ prior[known]
    return filled


def regression_from(
    prior: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    row_weights: np.ndarray,
    c: float,
    rivals: np.ndarray | bool = True,
    ignored: np.ndarray | None = None,
) -> np.ndarray:
    """Returns weights shaped (classes, features + 1), of which the last column is the intercept.

    `rivals` masks the classes that each row's own class has to beat. The logits of `ignored` directions are
    penalised as the weights' moves from the prior are.
    """
    present, total = np.isin(np.arange(len(prior)), labels), row_weights.sum()
    shares, truth = (row_weights / total).astype(np.float32), np.eye(len(prior), dtype=np.float32)[:, labels]
    barred = np.where(np.atleast_2d(present & rivals).T, 0, ABSENT_CLASS_LOGIT).astype(np.float32)
    strength, freedom, prior = float(1 / (c * total)), _freedom(prior).astype(np.float32), prior.astype(np.float32)
    both = rows if ignored is None else np.concatenate([rows, ignored.astype(np.float32)])
    curvatures = np.r_[USUAL_CURVATURE * shares, np.full(len(both) - len(rows), strength, np.float32)]
    flattened = _flattening(both, freedom, curvatures, strength)

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        moves, intercepts = np.split(flat.reshape(len(prior), -1).astype(np.float32), [-1], axis=1)
        return flattened(moves), intercepts

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        moves, intercepts = unpacked(flat)
        scores, seen = np.split((prior + freedom * moves) @ both.T, [len(rows)], axis=1)
        logs = log_softmax(scores + intercepts + barred, axis=0)
        errors = (np.exp(logs) - truth) * shares
        slope = flattened(freedom * (np.hstack([errors, strength * seen]) @ both) + strength * moves)
        penalty = strength * ((moves**2).sum(dtype=float) + (seen**2).sum(dtype=float)) / 2
        return penalty - (logs * truth * shares).sum(dtype=float), np.c_[slope, errors.sum(axis=1)].ravel().astype(
            float
        )

    options, start = {"gtol": TOLERANCE, "maxiter": MOST_STEPS, "maxcor": KEPT_STEPS}, np.zeros(prior.size + len(prior))
    moves, intercepts = unpacked(minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=options).x)
    return np.c_[prior + freedom * moves, np.where(present[:, None], intercepts, np.float32(ABSENT_CLASS_LOGIT))]


def _flattening(
    rows: np.ndarray, freedom: np.ndarray, curvatures: np.ndarray, strength: float
) -> Callable[[np.ndarray], np.ndarray]:
    """Returns a preconditioner, which shortens steps along the few directions in which the loss curves most."""
    step = 1 + len(rows) // SAMPLED_ROWS
    some = generator_for("flattening").permutation(len(rows))[::step]
    weighted = rows[some] * freedom * np.sqrt(step * curvatures[some, None])
    _, singular, axes = randomized_svd(weighted, min(STEEP_AXES, *weighted.shape), n_iter=0, random_state=0)
    factors = np.sqrt((singular[-1] ** 2 + strength) / (singular**2 + strength)) - 1
    return lambda moves: moves + moves @ axes.T * factors @ axes


def _freedom(prior: np.ndarray) -> np.ndarray:
    """Returns how freely each feature's weights may move: the more, the more that it counts in the prior."""
    sizes = np.linalg.norm(prior, axis=0)
    freedom = sizes / (sizes.mean() or 1) + LEAST_FREEDOM
    return freedom / np.sqrt(np.mean(freedom**2))
