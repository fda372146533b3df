"""A logistic output layer: the weights that make the labels most probable (Chapter 14).

P(class l | x) = softmax(G w + T b)_l,    minimise  -sum ln P(label) + penalty ||w||² / 2
"""

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.special import log_softmax

from rbflab.arrays import Array
from rbflab.learning.ridge import Ridge


def log_loss(scores: Array, targets: Array) -> tuple[float, Array]:
    """Return the summed log loss of one-hot targets (N, K), and its gradient by the scores."""
    log_probabilities = log_softmax(scores, axis=1)
    return -np.vdot(targets, log_probabilities), np.exp(log_probabilities) - targets


class LogisticLayer:
    """The problem above for a design matrix G, a tail T and one-hot targets."""

    def __init__(self, G: Array, T: Array, targets: Array) -> None:
        # L-BFGS is quick only on orthogonal columns, so work with those of `Ridge`.
        self._by_tail, orthonormal = np.linalg.pinv(T), linalg.orth(T) if T.size else T
        self._ridge, self._G, self._targets = Ridge(G, orthonormal), G, targets
        self._A = np.hstack([orthonormal, self._ridge.U])
        self._amounts = np.zeros((self._A.shape[1], targets.shape[1]))

    def fit(self, penalty: float, tolerance: float = 1e-12) -> tuple[Array, Array]:
        """Return w (M, K) and b (L, K). Each call starts from where the last one ended."""
        A, eigenvalues, L = self._A, self._ridge.eigenvalues, self._ridge.T.shape[1]
        penalties = np.append(np.zeros(L), penalty / eigenvalues)[:, None]
        units = (0.05 + penalties) ** -0.5  # the loss then curves about alike in every direction

        def objective(point: Array) -> tuple[float, Array]:
            amounts = units * point.reshape(self._amounts.shape)
            loss, by_scores = log_loss(A @ amounts, self._targets)
            pull = penalties * amounts
            return loss + np.vdot(amounts, pull) / 2, (units * (A.T @ by_scores + pull)).ravel()

        options = {"maxiter": 300, "ftol": tolerance}
        found = minimize(
            objective, (self._amounts / units).ravel(), jac=True, method="L-BFGS-B", options=options
        )
        self._amounts = units * found.x.reshape(self._amounts.shape)
        w = self._ridge.V @ (self._amounts[L:] / np.sqrt(eigenvalues)[:, None])
        return w, self._by_tail @ (A @ self._amounts - self._G @ w)
