"""The tall matrix A = [T G Y], read in row blocks and reduced to a small square one (Chapter 17).

Both reductions can be taken block by block: A'A is a sum over the blocks, and the triangle R of
A = QR is the triangle of the blocks' own triangles, stacked.
"""

from dataclasses import dataclass
from functools import reduce
from math import ceil
from operator import iadd

import numpy as np
from scipy.linalg import lapack

from rbflab.arrays import Array
from rbflab.blocks import TASK_ENTRIES, map_blocks, row_blocks
from rbflab.hidden import HiddenLayer
from rbflab.polynomials import Polynomial
from rbflab.scale.progress import progress


@dataclass(frozen=True)
class Columns:
    """The columns of A: the tail's polynomials, the hidden units, and the targets."""

    tail: Polynomial
    layer: HiddenLayer
    n_outputs: int

    @property
    def parts(self) -> tuple[slice, slice, slice]:
        """Where T, G and Y lie."""
        L, M = self.tail.coefficients.shape[1], len(self.layer)
        return slice(0, L), slice(L, L + M), slice(L + M, L + M + self.n_outputs)

    def __len__(self) -> int:
        return self.parts[-1].stop

    def block(self, X: Array, Y: Array) -> Array:
        """Return the rows of A for these samples."""
        t, g, y = self.parts
        A = np.empty((len(X), len(self)))
        A[:, t], A[:, y] = self.tail.at(X), Y
        self.layer.fill(X, A[:, g])
        return A


class TallMatrix:
    """A for samples X (N, d) and targets Y (N, K) in memory. It is never held whole."""

    def __init__(self, columns: Columns, X: Array, Y: Array) -> None:
        self.columns, self.X, self.Y = columns, X, Y

    def inner_products(self, combination: Array | None = None) -> Array:
        """Return A'A, or A'(A @ combination)."""

        def of_block(rows: slice) -> Array:
            A = self.columns.block(self.X[rows], self.Y[rows])
            return A.T @ (A if combination is None else A @ combination)

        n = len(self.columns)
        entries = max(TASK_ENTRIES, 2 * n**2)  # blocks taller than they are wide
        blocks = map_blocks(of_block, len(self.X), n, entries)
        return reduce(iadd, progress(blocks, "blocks", ceil(len(self.X) / (entries // n))))

    def triangle(self) -> Array:
        """Return R of A = QR."""
        n = len(self.columns)
        R = np.empty((0, n))
        blocks = list(row_blocks(len(self.X), n, max(2 * TASK_ENTRIES, 4 * n**2)))
        for rows in progress(blocks, "blocks"):
            R = stacked_triangle(R, self.columns.block(self.X[rows], self.Y[rows]))
        return R


def stacked_triangle(*blocks: Array) -> Array:
    """Return R of the QR factorisation of these blocks, one above the other."""
    A = np.vstack(blocks)
    return np.triu(lapack.dgeqrt(min(32, *A.shape), A, overwrite_a=1)[0][: A.shape[1]])
