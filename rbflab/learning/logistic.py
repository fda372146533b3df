"""A logistic output layer: the weights that make the labels most probable (Chapter 14).

P(class l | x) = softmax(G w + T b)_l,    minimise  -sum ln P(label) + penalty ||w||² / 2
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from rbflab.arrays import Array


def log_loss(scores: Array, targets: Array) -> tuple[float, Array]:
    """Return the summed log loss of one-hot targets (N, K), and its gradient by the scores."""
    log_probabilities = log_softmax(scores, axis=1)
    return -np.vdot(targets, log_probabilities), np.exp(log_probabilities) - targets


def logistic_weights(A: Array, targets: Array, penalties: Array, start: Array) -> Array:
    """Return the weights (columns, K) on the columns of A, each with a penalty of its own."""
    # In these units the loss curves about alike along orthogonal columns, which L-BFGS needs.
    units = (0.05 * (A**2).sum(axis=0) + penalties)[:, None] ** -0.5

    def objective(point: Array) -> tuple[float, Array]:
        W = units * point.reshape(start.shape)
        loss, by_scores = log_loss(A @ W, targets)
        pull = penalties[:, None] * W
        return loss + np.vdot(W, pull) / 2, (units * (A.T @ by_scores + pull)).ravel()

    options = {"maxiter": 300, "ftol": 1e-10, "gtol": 1e-5}
    found = minimize(
        objective, (start / units).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return units * found.x.reshape(start.shape)
