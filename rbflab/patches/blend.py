"""Blend the patches' networks f_p into one function (Chapter 17).

    f(x) = sum_p psi_p(x) f_p(x) / sum_p psi_p(x)

The window psi_p is zero outside the patch's support. Every sample in a support is a node of that
patch, so if each f_p interpolates, f does.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rbflab.arrays import Array, Indices
from rbflab.blocks import for_each_block, row_blocks
from rbflab.learning.cover import Cover
from rbflab.patches.networks import Patches

QUERY_ROWS = 8_192  # looked up together


@dataclass(frozen=True)
class Blend:
    """The cover and its networks, which see the point (x - origin) / width.

    A query outside the cover's box is moved to the nearest point of the box.
    """

    cover: Cover
    patches: Patches
    origin: Array
    width: Array
    offset: Array

    def __call__(self, X: Array) -> Array:
        """Return f at the rows of a checked (N, d) array, shape (N, K)."""
        return self._by_blocks(self._values, X, len(self.offset)) + self.offset

    def gradient(self, X: Array) -> Array:
        """Return df/dx, shape (N, K, d)."""
        points = (X - self.origin) / self.width
        inside = points == points.clip(*self.cover.box)
        gradients = self._by_blocks(self._gradients, X, len(self.offset), X.shape[1])
        return gradients * (inside / self.width)[:, None]

    def _by_blocks(self, function: Callable, X: Array, *shape: int) -> Array:
        results = np.empty((len(X), *shape))

        def evaluate(rows: slice) -> None:
            points = ((X[rows] - self.origin) / self.width).clip(*self.cover.box)
            results[rows] = function(points, *self.cover.pairs(points))

        for_each_block(evaluate, len(X), 1, QUERY_ROWS)
        return results

    def _local(self, function: Callable, points: Array, patches: Indices) -> Array:
        """Call one of the patches' methods in cache-sized pieces."""
        pieces = row_blocks(len(points), self.patches.weights[0].size)
        return np.concatenate([function(points[piece], patches[piece]) for piece in pieces])

    def _values(self, points: Array, rows: Indices, patches: Indices) -> Array:
        windows = self.cover.windows(points[rows], patches)[:, None]
        values = self._local(self.patches.values, points[rows], patches)
        return _sum_by_row(windows * values, rows) / _sum_by_row(windows, rows)

    def _gradients(self, points: Array, rows: Indices, patches: Indices) -> Array:
        # By the quotient rule, f' = sum_p (psi_p f_p' + psi_p' (f_p - f)) / sum_p psi_p.
        X = points[rows]
        windows = self.cover.windows(X, patches)[:, None]
        values, total = self._local(self.patches.values, X, patches), _sum_by_row(windows, rows)
        excess = values - (_sum_by_row(windows * values, rows) / total)[rows]
        summands = windows[:, :, None] * self._local(self.patches.gradients, X, patches)
        summands += excess[:, :, None] * self.cover.window_gradients(X, patches)[:, None]
        return _sum_by_row(summands, rows) / total[:, :, None]


def _sum_by_row(values: Array, rows: Indices) -> Array:
    sums: list = [np.bincount(rows, column) for column in values.reshape(len(rows), -1).T]
    return np.column_stack(sums).reshape(-1, *values.shape[1:])
