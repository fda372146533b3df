"""The marginal likelihood, or evidence, of a width and an alpha (Chapter 15).

Read the network as a random function, and the targets as that function plus noise: their
covariance is proportional to C + alpha I. With the tail and each output's scale removed,

    -2 ln(evidence) = K ln det(C + alpha I) + n * sum over outputs of ln(y'(C + alpha I)^-1 y),

where n is the number of samples less the number of terms in the tail, and each y is scaled to
length 1. For a unit on every sample C is G. For fewer centres, with the penalty ||w||²,
it is GG'.

A site that was measured m times enters as its mean, with its row scaled by sqrt(m). Its scatter
about that mean is pure noise, like the targets' part along an eigenvector of C with eigenvalue 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from rbflab.arrays import Array
from rbflab.learning.chain_rule import layer_gradients
from rbflab.learning.exact import Further, ProjectedSystem
from rbflab.learning.problem import Problem
from rbflab.learning.ridge import RESOLUTION, Ridge, least_alpha

Gradient = tuple[float, Array, Array]  # a value, and its derivatives by ln(width) and ln(alpha)


class Repeats(NamedTuple):
    """For each site: its rows (N,), and their scatter (N, K) with its degrees of freedom (N,)."""

    counts: Array
    scatter: Array
    freedom: Array


@dataclass(frozen=True)
class AlphaPath:
    """The evidence at one width for every alpha, from one eigendecomposition of C."""

    eigenvalues: Array  # (m,); C's other n - m eigenvalues are zero
    energies: Array  # (m, K): the squared targets along each eigenvector
    unexplained: Array  # (K,): the squared targets along the others
    n: float
    least_alpha: float  # below this, rounding hides the difference

    def by_output(self, alphas: Array) -> Array:
        """Return -2 ln(evidence), with a row for each positive alpha and a column per output."""
        stretch = 1 + self.eigenvalues / alphas[:, None]  # the powers of alpha cancel
        misfit = self.unexplained + (1 / stretch) @ self.energies
        return np.log(stretch).sum(axis=1, keepdims=True) + self.n * np.log(misfit)

    def __call__(self, alphas: Array) -> Array:
        """Return the sum over the outputs."""
        return self.by_output(alphas).sum(axis=1)


class Evidence:
    """The part common to both networks. Outputs that the tail alone explains carry no evidence."""

    centers: Array

    def __init__(self, problem: Problem, repeats: Repeats | None = None) -> None:
        N = len(problem.X)
        counts, scatter, freedom = repeats or (np.ones(N), 0 * problem.Y, np.zeros(N))
        self.problem, self.root = problem, np.sqrt(counts)[:, None]
        self.T = np.linalg.qr(self.root * problem.tail.at(problem.X))[0]
        rest = self.without_tail(self.root * problem.Y)
        sizes = np.linalg.norm(rest, axis=0)
        self.informative = sizes > 1e-10 * np.linalg.norm(self.root * problem.Y, axis=0)
        self.Y = rest[:, self.informative] / sizes[self.informative]
        self.scatter = scatter.sum(axis=0)[self.informative] / sizes[self.informative] ** 2
        self.freedom = float(freedom.sum())
        self.n = N - self.T.shape[1] + self.freedom

    def without_tail(self, values: Array) -> Array:
        """Remove from each column what the tail can fit."""
        return values - self.T @ (self.T.T @ values)

    def path(self, width: Array) -> AlphaPath:
        """Return the evidence at this width as a function of alpha."""
        raise NotImplementedError

    def with_gradient(self, width: Array, alpha: float) -> tuple[float, Array, float]:
        """Return -2 ln(evidence) and its derivatives by ln(width) and ln(alpha).

        The value is infinite where the matrix is too ill-conditioned to give one.
        """
        value, by_widths, by_alphas = self.of_layers(np.array([width]), np.array([alpha]))
        return value, by_widths[0], by_alphas[0]

    def of_layers(self, widths: Array, alphas: Array) -> Gradient:
        """The same, with a row of `widths` and an entry of `alphas` for each layer."""
        raise NotImplementedError


class ExactEvidence(Evidence):
    """A unit on each sample, all of them distinct, in one layer or several."""

    def __init__(self, problem: Problem, repeats: Repeats | None = None) -> None:
        super().__init__(problem, repeats)
        self.centers = problem.X

    def _matrix(self, width: Array) -> Array:
        G = self.problem.layer(self.centers, width).matrix(self.centers)
        G *= self.root
        return np.multiply(G, self.root.T, out=G)

    def patterns(self, width: Array, further: Further = ()) -> tuple[AlphaPath, Array]:
        """Return the path, and the eigenvectors q_n as columns."""
        G = sum((share * self._matrix(other) for other, share in further), self._matrix(width))
        allowed = linalg.qr(self.T)[0][:, self.T.shape[1] :]
        eigenvalues, vectors = np.linalg.eigh(allowed.T @ G @ allowed)
        Q = allowed @ vectors
        floor = max(RESOLUTION * (np.abs(G).sum(axis=0).max() or 1.0), -2 * eigenvalues[0])
        return AlphaPath(eigenvalues, (Q.T @ self.Y) ** 2, self.scatter, self.n, floor), Q

    def path(self, width: Array) -> AlphaPath:
        return self.patterns(width)[0]

    def of_layers(self, widths: Array, alphas: Array) -> Gradient:
        alpha, K = alphas[0], self.Y.shape[1]
        shares = np.append(1.0, alpha / alphas[1:])
        matrices = [
            share * self._matrix(width) for width, share in zip(widths, shares, strict=True)
        ]
        system = ProjectedSystem(lambda: np.sum(matrices, axis=0), self.T, alphas[:1])
        if not system.definite:
            return np.inf, 0 * widths, 0 * alphas
        B = system.inverse()
        w, noise = B @ self.Y, self.scatter / (alpha or 1.0)
        misfit = (self.Y * w).sum(axis=0) + noise
        if B.diagonal().max() * system.scale > 10 / RESOLUTION or misfit.min() <= 0:
            return np.inf, 0 * widths, 0 * alphas
        log_determinant = system.log_determinant() + self.freedom * np.log(alpha or 1.0)
        value = K * log_determinant + self.n * np.log(misfit).sum()

        by_matrix = K * B - (self.n * w / misfit) @ w.T
        by_noise = alpha * by_matrix.trace() + K * self.freedom - self.n * (noise / misfit).sum()
        by_shares = np.array([np.vdot(by_matrix, G) for G in matrices[1:]])
        by_matrix *= self.root * self.root.T
        by_widths = [
            layer_gradients(
                self.problem.layer(self.centers, width), self.centers, share * by_matrix
            )[1]
            for width, share in zip(widths, shares, strict=True)
        ]
        return value, np.array(by_widths), np.append(by_noise + by_shares.sum(), -by_shares)


class CenterEvidence(Evidence):
    """One layer of units on given centres. Everything is computed from the small matrix G'G."""

    def __init__(self, problem: Problem, centers: Array, repeats: Repeats | None = None) -> None:
        super().__init__(problem, repeats)
        self.centers = centers

    def _design(self, width: Array) -> Array:
        return self.root * self.problem.layer(self.centers, width).matrix(self.problem.X)

    def path(self, width: Array) -> AlphaPath:
        ridge = Ridge(self._design(width), self.T)
        along = ridge.U.T @ self.Y
        unexplained = ((self.Y - ridge.U @ along) ** 2).sum(axis=0) + self.scatter
        return AlphaPath(ridge.eigenvalues, along**2, unexplained, self.n, ridge.least_alpha)

    def of_layers(self, widths: Array, alphas: Array) -> Gradient:
        (width,), (alpha,) = widths, alphas
        G = self._design(width)
        (_, M), K, too_small = G.shape, self.Y.shape[1], alpha < 0.1 * least_alpha(G)
        G = self.without_tail(G)
        factor, failed = lapack.dpotrf(G.T @ G + alpha * np.eye(M), lower=1)
        if failed or too_small:
            return np.inf, 0 * widths, 0 * alphas
        inverse = lapack.dpotrs(factor, np.eye(M), lower=1)[0]
        w = lapack.dpotrs(factor, G.T @ self.Y, lower=1)[0]
        residuals, penalty = G @ w - self.Y, alpha * (w**2).sum(axis=0)
        misfit = (residuals**2).sum(axis=0) + penalty + self.scatter
        log_determinant = 2 * np.log(factor.diagonal()).sum() - M * np.log(alpha)
        value = K * log_determinant + self.n * np.log(misfit).sum()
        by_log_alpha = K * (alpha * np.trace(inverse) - M) + self.n * (penalty / misfit).sum()
        by_design = self.root * (G @ (2 * K * inverse) + residuals @ (2 * self.n * w / misfit).T)
        by_width = layer_gradients(
            self.problem.layer(self.centers, width), self.problem.X, by_design
        )[1]
        return value, np.array([by_width]), np.array([by_log_alpha])
