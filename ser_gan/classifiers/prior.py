"""Logistic regression that is drawn toward another corpus's weights instead of toward zero.

scikit-learn's has no such prior, so this one calls SciPy's L-BFGS, with the same loss and tolerance.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

ABSENT_CLASS_LOGIT = -1e12
TOLERANCE, MOST_STEPS = 1e-3, 2000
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
    shares, truth = (row_weights / total).astype(np.float32)[:, None], np.eye(len(prior), dtype=np.float32)[labels]
    barred = np.where(present & rivals, 0, ABSENT_CLASS_LOGIT).astype(np.float32)
    directions = rows[:0] if ignored is None else ignored.astype(np.float32)

    freedom = np.append(_freedom(prior), 1)[:, None].astype(np.float32)
    start = np.vstack([prior.T, np.zeros(len(prior))]).astype(np.float32)

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        moves = flat.reshape(start.shape).astype(np.float32)
        weights, intercepts = np.split(start + freedom * moves, [-1])
        logs, seen = log_softmax(rows @ weights + intercepts + barred, axis=1), directions @ weights
        errors, strength = (np.exp(logs) - truth) * shares, float(1 / (c * total))
        slope = freedom * np.vstack([rows.T @ errors + strength * directions.T @ seen, errors.sum(axis=0)])
        slope[:-1] += strength * moves[:-1]
        penalty = strength * ((moves[:-1] ** 2).sum(dtype=float) + (seen**2).sum(dtype=float)) / 2
        return penalty - (logs * truth * shares).sum(dtype=float), slope.ravel().astype(float)

    options = {"gtol": TOLERANCE, "maxiter": MOST_STEPS}
    moves = minimize(loss_and_slope, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options).x
    found = (start + freedom * moves.reshape(start.shape)).T.astype(np.float32)
    found[~present, -1] = ABSENT_CLASS_LOGIT
    return found


def _freedom(prior: np.ndarray) -> np.ndarray:
    """Returns how freely each feature's weights may move: the more, the more that it counts in the prior."""
    sizes = np.linalg.norm(prior, axis=0)
    freedom = sizes / (sizes.mean() or 1) + LEAST_FREEDOM
    return freedom / np.sqrt(np.mean(freedom**2))
