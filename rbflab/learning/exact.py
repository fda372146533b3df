"""A unit on every sample: interpolation and the regularization network (Chapters 4 and 5).

    (G + alpha I) w + T b = y,    T'w = 0

The columns of T are the tail's polynomials at the samples. They are orthonormal here, so
I - TT' projects on the weights that T'w = 0 allows, where every kernel is positive definite.

Further layers on the same samples, of other widths, add their own matrices: G = G_1 + share G_2.
The second layer's weights are then share * w, and its own penalty is alpha / share (Chapter 15).
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, lapack

from rbflab.arrays import Array, as_nonnegative, site_means
from rbflab.blocks import one_blas_thread
from rbflab.hidden import HiddenLayer, joined
from rbflab.learning.problem import InaccurateSystemError, Problem
from rbflab.network import Network
from rbflab.polynomials import tail_basis
from rbflab.scale import iterative

MAX_SITES = 15_000  # G then takes 1.8 GB

Further = Sequence[tuple[Array, float]]  # the width and share of each layer after the first


class ProjectedSystem:
    """The system above. `build` returns a new G, whose upper triangle is read and overwritten.

    With A = G + diag(penalties), the matrix solved is (I - TT') A (I - TT') + c TT'. The last
    term fills the null space of the first, and changes no solution. It is factored when first
    needed.
    """

    def __init__(self, build: Callable[[], Array], T: Array, penalties: Array) -> None:
        self._T, self._build, self._penalties = T, build, penalties
        self._matrix = self._projected()

    def _projected(self) -> Array:
        A, T = self._build().T, self._T  # the same matrix, in the order that LAPACK overwrites
        np.fill_diagonal(A, A.diagonal() + self._penalties)
        self.scale = float(np.abs(A[:, 0]).max()) or 1.0  # c, as large as the other entries
        if not T.size:
            self._AT = T
            return A
        with one_blas_thread:  # once woken, BLAS's threads spin, and would slow the next step
            self._AT = np.column_stack([blas.dsymv(1.0, A, t, lower=1) for t in T.T])
            V = self._AT - T @ (T.T @ self._AT + self.scale * np.eye(T.shape[1])) / 2
            return blas.dsyr2k(-1.0, T, V, 1.0, A, lower=1, overwrite_c=1)

    @cached_property
    def definite(self) -> bool:
        """Factor the matrix, and say whether Cholesky's method could."""
        self._factor, failed = lapack.dpotrf(self._matrix, lower=1, clean=0, overwrite_a=1)
        del self._matrix
        if failed:  # through rounding, or a user's own kernel: L D L' needs only symmetry
            del self._factor
            self._factor, self._pivots, _ = lapack.dsytrf(
                self._projected(), lower=1, lwork=64 * len(self._T), overwrite_a=1
            )
        return not failed

    def _without_tail(self, values: Array) -> Array:
        return values - self._T @ (self._T.T @ values)

    def _with_tail(self, w: Array, Y: Array) -> tuple[Array, Array]:
        w = self._without_tail(w)
        return w, self._T.T @ Y - self._AT.T @ w

    def solve(self, Y: Array) -> tuple[Array, Array]:
        """Return the weights w, shape (N, K), and the tail's amounts b, shape (L, K)."""
        if self.definite:
            w, _ = lapack.dpotrs(self._factor, self._without_tail(Y), lower=1)
        else:
            w, _ = lapack.dsytrs(self._factor, self._pivots, self._without_tail(Y), lower=1)
            w = np.nan_to_num(w, posinf=0, neginf=0)  # if exactly singular
        return self._with_tail(w, Y)

    def iterate(self, Y: Array, points: Array) -> tuple[Array, Array] | None:
        """Do the same with no factorisation, if that is quicker. `points` are the sites / width."""
        if not iterative.suits(points, Y):
            return None
        w = iterative.conjugate_gradients(self._matrix, self._without_tail(Y), points)
        return None if w is None else self._with_tail(w, Y)

    def inverse(self) -> Array:
        """Return B, the matrix with w = B y."""
        if not self.definite:
            return self.solve(np.eye(len(self._T)))[0]
        lower = np.tril(lapack.dpotri(self._factor, lower=1)[0])
        return lower + np.tril(lower, -1).T - (self._T / self.scale) @ self._T.T

    def inverse_diagonal(self) -> Array:
        """Return the diagonal of B, for half the work. This uses up the factorisation."""
        if not self.definite:
            return self.inverse().diagonal()
        root, _ = lapack.dtrtri(self._factor, lower=1, overwrite_c=1)
        del self._factor
        squares = np.array([root[i:, i] @ root[i:, i] for i in range(len(root))])
        return squares - (self._T**2).sum(axis=1) / self.scale

    def least_quadratic(self, g: Array, t: Array) -> Array:
        """Return the least u'A u - 2 u'g with T'u = t, for each column."""
        if not self.definite:
            raise InaccurateSystemError("The system is not positive definite.")
        # Start from u = T t, which meets the condition, and subtract the gain of the best move.
        with one_blas_thread:
            along_tail = (self._AT.T @ self._T) @ t
            start = (t * (along_tail - 2 * self._T.T @ g)).sum(axis=0)
            # g - A u, less its part along the tail, in the memory order that BLAS overwrites.
            amounts = np.vstack([-t, along_tail - self._T.T @ g])
            slope = (amounts.T @ np.hstack([self._AT, self._T]).T).T
            slope += g
        gain = blas.dtrsm(1.0, self._factor, slope, lower=1, overwrite_b=1)
        return start - np.einsum("ij,ij->j", gain, gain)

    def log_determinant(self) -> float:
        """Return log det of A on the allowed weights. The system must be definite."""
        return 2 * np.log(self._factor.diagonal()).sum() - self._T.shape[1] * np.log(self.scale)


def check_site_count(count: int) -> None:
    """Refuse more distinct samples than can each have a unit."""
    if count > MAX_SITES:
        raise ValueError(
            f"A unit on each of {count:,} distinct samples needs a matrix of "
            f"{8e-9 * count**2:,.1f} GB; the limit is {MAX_SITES:,} samples. "
            "Use RBFRegressor, which has fewer centres than samples, or PartitionOfUnity, "
            "which interpolates millions of points in up to three dimensions."
        )


class SiteProblem:
    """A problem with repeated inputs merged: one site with n samples, and their mean target.

    That site's penalty is alpha / n, and the fitted function is exactly the same.
    """

    def __init__(self, problem: Problem) -> None:
        problem.check_degree()
        first, site = problem.sites
        check_site_count(len(first))
        self.problem = problem
        self.X, self.Y, self.counts = (
            problem.X[first],
            site_means(problem.Y, site),
            np.bincount(site),
        )
        self.tail = problem.tail if len(first) == len(site) else tail_basis(self.X, problem.degree)
        self.T = self.tail.at(self.X)

    def layer(self, width: ArrayLike) -> HiddenLayer:
        """Return a unit of this width on each site."""
        if np.ndim(width) == 2:
            raise ValueError("A width per centre makes G unsymmetric; give one per feature.")
        return self.problem.layer(self.X, width)

    def factor(self, width: ArrayLike, alpha: float, further: Further = ()) -> ProjectedSystem:
        """Build the system for this width and alpha."""

        def build() -> Array:
            G = self.layer(width).upper_triangle()
            for other, share in further:
                G += share * self.layer(other).upper_triangle()
            return G

        return ProjectedSystem(build, self.T, alpha / self.counts)

    def network(self, width: ArrayLike, w: Array, b: Array, further: Further = ()) -> Network:
        """Assemble the network from the system's solution."""
        layer = joined([self.layer(width), *(self.layer(other) for other, _ in further)])
        weights = np.vstack([w, *(share * w for _, share in further)])
        return self.problem.network(layer, weights, self.tail, b)


def fit_exact(problem: Problem, width: ArrayLike, alpha: float = 0.0) -> Network:
    """Return the network with a unit on each distinct sample. `alpha=0` interpolates.

    >>> network = fit_exact(Problem([0, 1, 2], [0, 1, 4]), width=1.0)
    >>> network([1, 2]).round(9)
    array([1., 4.])
    """
    alpha = as_nonnegative(alpha, "alpha")
    sites = SiteProblem(problem)
    if alpha == 0:
        problem.refuse_conflicts()
    system, layer = sites.factor(width, alpha), problem.layer(sites.X, width)
    iterated = system.iterate(sites.Y, (sites.X - sites.X[0]) / layer.width)
    w, b = iterated or system.solve(sites.Y)
    network = sites.network(width, w, b)
    rounding = 1e-12 * system.scale * np.linalg.norm(w, axis=0)
    if (iterated or system.definite) and problem.is_negligible(rounding).all():
        return network  # weights this small cannot magnify rounding errors enough to matter
    # Put the answer back into the equations, through the code that will make the predictions.
    fitted = network(sites.X).reshape(w.shape) - problem.offset
    problem.check_accuracy(
        fitted + alpha / sites.counts[:, None] * w - sites.Y, network.width, alpha
    )
    return network


def loo_residuals(
    problem: Problem, width: ArrayLike, alpha: float = 0.0, further: Further = ()
) -> Array:
    """Return prediction minus target for each sample, had it been left out:  -w_i / B_ii.

    Repeats leave together. The result is NaN for a sample without which the rest
    cannot determine the tail.

    >>> loo_residuals(Problem([0, 1, 2], [0, 1, 4], degree=-1), width=0.5**0.5).round(6)
    array([-0.123675,  0.445051, -3.582333])
    """
    sites = SiteProblem(problem)
    system = sites.factor(width, as_nonnegative(alpha, "alpha"), further)
    w, _ = system.solve(sites.Y)
    diagonal = system.inverse_diagonal()
    if not np.abs(diagonal).max() * system.scale < 1e13:
        raise InaccurateSystemError(
            "The system is too ill-conditioned for leave-one-out residuals to have any correct "
            "digits. Use a smaller width or a larger alpha."
        )
    holds_up_the_tail = (sites.T**2).sum(axis=1) > 1 - 1e-10
    predictions = sites.Y - w / np.where(holds_up_the_tail, np.nan, diagonal)[:, None]
    return (predictions[problem.sites[1]] - problem.Y).reshape(problem.y.shape)
