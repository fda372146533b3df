"""Many small regularization networks, solved and evaluated in batches (Chapter 17).

Each solves the system of Chapter 5 on its own nodes, in one piece:

    [G + alpha I   T] [w]   [y]
    [T'            0] [b] = [0]
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rbflab.arrays import Array, Indices
from rbflab.blocks import for_each_block
from rbflab.kernels import Kernel
from rbflab.polynomials import Polynomial, count_terms, monomials, orthonormalise

BATCH_ENTRIES = 2**18


class Sites(NamedTuple):
    """The distinct inputs (N, d), their mean targets (N, K), and the fields of `Repeats`."""

    X: Array
    Y: Array
    counts: Array
    scatter: Array
    freedom: Array

    def take(self, sites: Indices | slice) -> "Sites":
        """Return some of the sites."""
        return Sites(*(values[sites] for values in self))


@dataclass(frozen=True)
class Style:
    """What the networks have in common. Their width is 1, or `multiple` times their own extent."""

    kernel: Kernel
    degree: int
    alpha: float
    multiple: float | None = None


class Patches:
    """A network on each row of `nodes`, which lists sites from the nearest to the farthest.

    The tail of patch p is a polynomial in (x - origins[p]) / sizes[p].
    """

    def __init__(self, sites: Sites, nodes: Indices, style: Style) -> None:
        self.style = style
        self.kernel, self.degree, self.alpha = style.kernel, style.degree, style.alpha
        self.nodes = np.sort(nodes, axis=1)
        self.centers = np.stack([x[self.nodes] for x in sites.X.T])  # (d, patches, nodes)
        self.origins, self.sizes = self.centers.mean(axis=2).T, _extents(self.centers)
        self.widths = np.ones(len(nodes))
        if style.multiple:
            self.widths = style.multiple * _extents(
                sites.X.T[:, nodes[:, : nodes.shape[1] // 3 + 1]]
            )
        K = sites.Y.shape[1]
        self.weights = np.empty((*nodes.shape, K))
        self.tails = np.empty((len(nodes), count_terms(len(self.centers), self.degree), K))

    def _arguments(self, X: Array, patches: Indices) -> Array:
        """Return the kernel's argument from points X (d, B, n) to their patch's nodes."""
        scale = np.sqrt(abs(self.kernel.factor)) / self.widths[patches, None]
        q = np.zeros(1)
        for x, centers in zip(X, self.centers, strict=True):
            differences = (x * scale)[:, :, None] - (centers[patches] * scale)[:, None]
            differences *= differences
            differences += q
            q = differences
        if self.kernel.reach < np.inf:
            q.clip(0, abs(self.kernel.factor) * self.kernel.reach**2, out=q)
        return q if self.kernel.factor > 0 else np.negative(q, out=q)

    def _terms(self, X: Array, patches: Indices) -> Array:
        """Return the tail's monomials at points X (d, B, n), shape (B, n, L)."""
        local = (X - self.origins[patches].T[:, :, None]) / self.sizes[patches, None]
        terms = monomials(local.reshape(len(X), -1).T, np.zeros(len(X)), self.degree)
        return terms.reshape(*X.shape[1:], -1)

    def solve(self, sites: Sites, patches: Indices) -> Array:
        """Fit these patches, and return by how much rounding may make each node miss, (B, n, K)."""
        n = self.nodes.shape[1]
        misses = np.empty((len(patches), n, sites.Y.shape[1]))

        def solve_batch(rows: slice) -> None:
            misses[rows] = self._solve(sites, patches[rows])

        for_each_block(solve_batch, len(patches), n * n, BATCH_ENTRIES)
        return misses

    def _solve(self, sites: Sites, patches: Indices) -> Array:
        nodes, X = self.nodes[patches], self.centers[:, patches]
        (B, n), L = nodes.shape, self.tails.shape[1]
        used = np.diff(nodes, prepend=-1) > 0  # a node that is listed twice counts once
        terms = self._terms(X, patches) * used[:, :, None]
        basis = orthonormalise(terms, len(X), self.degree)
        G = self.kernel.formula(self._arguments(X, patches))
        scale = np.abs(G[:, 0]).max(axis=1)[:, None, None]  # makes T as large as G
        basis *= np.where(scale > 0, scale, 1.0)

        A, right = np.zeros((B, n + L, n + L)), np.zeros((B, n + L, sites.Y.shape[1]))
        A[:, :n, :n], A[:, :n, n:] = G, terms @ basis
        A[:, n:, :n] = A[:, :n, n:].mT
        np.einsum("bii->bi", A)[:, :n] += self.alpha / sites.counts[nodes]
        right[:, :n] = sites.Y[nodes] * used[:, :, None]
        # An unknown that has no equation gets the equation "unknown = 0".
        batch, idle = np.nonzero(~np.hstack([used, basis.any(axis=1)]))
        A[batch, idle], A[batch, :, idle] = 0, 0
        A[batch, idle, idle] = 1
        try:
            solution = np.linalg.solve(A, right)
        except np.linalg.LinAlgError:
            solution = np.linalg.pinv(A) @ right
        self.weights[patches], self.tails[patches] = solution[:, :n], basis @ solution[:, n:]
        misses = np.abs(A @ solution - right)
        return (misses + 2e-16 * (np.abs(A, out=A) @ np.abs(solution)))[:, :n]  # in a prediction

    def values(self, X: Array, patches: Indices) -> Array:
        """Return each patch's output at its row of X, shape (len(X), K)."""
        X = X.T[:, :, None]
        hidden = self.kernel.formula(self._arguments(X, patches))
        tails = self._terms(X, patches) @ self.tails[patches]
        return (hidden @ self.weights[patches] + tails)[:, 0]

    def gradients(self, X: Array, patches: Indices) -> Array:
        """Return their gradients, shape (len(X), K, d)."""
        X = X.T[:, :, None]
        slopes = self.kernel.derivative(self._arguments(X, patches))[:, 0]
        slopes *= 2 * self.kernel.factor / self.widths[patches, None] ** 2
        pulls = ((X - self.centers[:, patches]) * slopes).transpose(1, 2, 0)
        gradients = self.weights[patches].mT @ pulls
        terms = self._terms(X, patches)[:, 0] / self.sizes[patches, None]
        each_term = Polynomial(self.degree, np.zeros(len(X)), np.eye(terms.shape[1]))
        for k in range(len(X)):
            by_feature = terms @ each_term.derivative(k).coefficients
            gradients[..., k] += np.einsum("bl,blk->bk", by_feature, self.tails[patches])
        return gradients


def _extents(centers: Array) -> Array:
    """Return the RMS distance of each patch's nodes, (d, patches, nodes), from their mean."""
    extents = np.sqrt(centers.var(axis=2).sum(axis=0))
    return np.where(extents > 0, extents, 1.0)
