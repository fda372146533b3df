"""Penalised least squares for every alpha, from one decomposition (Chapters 6 and 15).

    minimise  ||G w + T b - y||² + alpha ||w||²

The columns of T are orthonormal. If G, less what T can fit, is U diag(s) V', then the fit keeps the
fraction s² / (s² + alpha) of the targets' part along each column of U.
"""

import numpy as np

from rbflab.arrays import Array

RESOLUTION = 1e-13  # eigenvalues below this fraction of the largest are mostly rounding


def least_alpha(G: Array) -> float:
    """Return the penalty below which the rounding errors of G'G hide any difference."""
    return RESOLUTION * max(float(np.vdot(G, G)), 1e-20)


class Ridge:
    """The decomposition: `U`, `V`, and the `eigenvalues` s² that rounding has not swamped."""

    def __init__(self, G: Array, T: Array) -> None:
        self.T, self.least_alpha = T, least_alpha(G)
        G = G - T @ (T.T @ G)
        eigenvalues, vectors = np.linalg.eigh(G.T @ G)
        kept = eigenvalues > 0.01 * self.least_alpha
        self.eigenvalues, self.V = eigenvalues[kept], vectors[:, kept]
        self.U = G @ (self.V / np.sqrt(self.eigenvalues))

    def fit(self, Y: Array, alpha: float) -> tuple[Array, Array]:
        """Return the outputs at the samples, (N, K), and the samples' leverages, (N,)."""
        fractions = self.eigenvalues / (self.eigenvalues + alpha + self.least_alpha)
        root = np.hstack([self.T, self.U * np.sqrt(fractions)])  # of the smoother matrix
        return root @ (root.T @ Y), (root**2).sum(axis=1)
