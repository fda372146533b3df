"""Solve a large kernel system by conjugate gradients, in N² steps and not N³ (Chapter 17).

Take the samples in random order, and solve the system for each one and its nearest predecessors
alone, with a 1 on the right for that sample and 0 for the others. These small solutions are the
rows of a sparse matrix S, and S'S is nearly the inverse of A, because near samples screen off far
ones. With that preconditioner a few dozen products with A do the work of its factorisation.
"""

import numpy as np
from scipy.linalg import blas
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from rbflab.arrays import Array, Indices
from rbflab.blocks import map_blocks

NEIGHBOURS = 28
TOLERANCE = 1e-10  # for the residual's length, relative to that of the targets
SAMPLES_PER_STEP = 50  # N / 50 steps take about half as long as a Cholesky factorisation
LEAST_SAMPLES = 3_500  # for each output
MOST_FEATURES = 3  # beyond, a few neighbours no longer surround a sample


def suits(X: Array, Y: Array) -> bool:
    """Say whether iteration is likely to beat a factorisation."""
    return X.shape[1] <= MOST_FEATURES and len(X) >= LEAST_SAMPLES * Y.shape[1]


def conjugate_gradients(A: Array, Y: Array, X: Array) -> Array | None:
    """Solve A W = Y, or return None if that goes slowly.

    A is the positive definite matrix of the points X. Only its lower triangle is read.
    """
    try:
        S = _inverse_root(A, X)
    except np.linalg.LinAlgError:
        return None
    W = np.zeros_like(Y)
    for k in np.flatnonzero(Y.any(axis=0)):
        if (w := _solve(A, S, Y[:, k])) is None:
            return None
        W[:, k] = w
    return W


def _solve(A: Array, S: csr_array, y: Array) -> Array | None:
    # Every product goes to SciPy's BLAS: NumPy has its own, and their threads would compete.
    w, direction, size = np.zeros_like(y), np.zeros_like(y), np.abs(y).max()
    residual, last, limit = y / size, 1.0, len(y) // SAMPLES_PER_STEP
    first_length = blas.dnrm2(residual)
    for step in range(limit):
        whitened = S @ residual
        energy = blas.ddot(whitened, whitened)
        direction = S.T @ whitened + energy / last * direction
        image = blas.dsymv(1.0, A, direction, lower=1)
        stride, last = energy / blas.ddot(direction, image), energy
        w += stride * direction
        residual = residual - stride * image
        left = blas.dnrm2(residual) / first_length
        if left < TOLERANCE:
            return size * w
        if not left < 100 * TOLERANCE ** (step / limit):  # too far behind to finish in time
            break
    return None


def _inverse_root(A: Array, X: Array) -> csr_array:
    """Return S. Its first rows, whose samples have too few predecessors, are exact."""
    order, k = np.random.default_rng(0).permutation(len(X)), NEIGHBOURS + 1
    groups, last = order[_with_predecessors(X[order])], np.eye(k)[:, -1:]

    def local_solutions(rows: slice) -> Array:
        z = np.linalg.solve(_submatrices(A, groups[rows]), last)[..., 0]
        if not (z[:, -1] > 0).all():
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        return z / np.sqrt(z[:, -1:])

    first = np.linalg.inv(np.linalg.cholesky(_submatrices(A, order[None, :k])[0]))
    values = np.vstack([first, *map_blocks(local_solutions, len(groups), k * k, 2**18)])
    columns = np.vstack([np.tile(order[:k], (k, 1)), groups])
    return csr_array((values.ravel(), columns.ravel(), k * np.arange(len(X) + 1)), shape=A.shape)


def _submatrices(A: Array, groups: Indices) -> Array:
    i, j = np.tril_indices(groups.shape[1])
    rows, columns = groups[:, i], groups[:, j]
    small = np.empty((*groups.shape, groups.shape[1]))
    small[:, i, j] = small[:, j, i] = A[np.maximum(rows, columns), np.minimum(rows, columns)]
    return small


def _with_predecessors(X: Array) -> Indices:
    """Return, from row NEIGHBOURS + 1 on, each row's nearest earlier rows and then itself."""
    groups, start = [], NEIGHBOURS + 1
    while start < len(X):  # rows go in batches, each a third of what came before
        stop = min(len(X), start + start // 3)
        batch, rows = X[start:stop], np.arange(start, stop)[:, None]
        distances, before = KDTree(X[:start]).query(batch, NEIGHBOURS)
        gaps, mates = KDTree(batch).query(batch, NEIGHBOURS // 2)
        distances = np.hstack([distances, np.where(start + mates < rows, gaps, np.inf)])
        nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        found = np.take_along_axis(np.hstack([before, start + mates]), nearest, axis=1)
        groups.append(np.hstack([found, rows]))
        start = stop
    return np.vstack(groups)
