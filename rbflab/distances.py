"""Norms and pairwise distances (Chapter 2)."""

from collections.abc import Iterator
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from rbflab.arrays import Array, as_finite, as_samples, as_width, check_size
from rbflab.blocks import for_each_block, row_blocks, scratch_blocks

# A squared distance below this fraction of |x|² has lost three digits to cancellation.
CANCELLATION = 1e-3
OVERFLOW = "Squared distances overflow: the points are over 1e150 widths apart."


def norm(x: ArrayLike, p: float = 2, width: ArrayLike = 1.0) -> Array:
    """Return the p-norm of `x / width` along the last axis.

    `p` is 1 or more, or `np.inf`. A `width` per component gives a weighted norm.

    >>> from rbflab import norm
    >>> print(norm([3, -4]), norm([3, -4], p=1), norm([3, -4], p=float("inf")))
    5.0 7.0 4.0
    """
    _check_order(p)
    x = np.atleast_1d(as_finite(x, "x"))
    sizes = np.abs(x) / as_width(width, x.reshape(-1, x.shape[-1])[:1]).ravel()
    # Dividing by the largest component keeps its p-th power from overflowing.
    largest = sizes.max(axis=-1, keepdims=True)
    return largest[..., 0] * np.linalg.norm(sizes / np.where(largest, largest, 1), p, axis=-1)


def pairwise_distances(
    X: ArrayLike, centers: ArrayLike | None = None, p: float = 2, width: ArrayLike = 1.0
) -> Array:
    """Return the (N, M) matrix of the distances `norm(X[i] - centers[j], p, width)`.

    `X` is (N, d) and `centers` is (M, d), by default `X` itself; 1-D arrays are points on a line.
    `width` is a number, one per feature (d,), one per centre (M, 1), or one per both (M, d).

    >>> from rbflab import pairwise_distances
    >>> pairwise_distances([[0, 0], [3, 4]], [[0, 0], [3, 0]])
    array([[0., 3.],
           [5., 4.]])
    """
    _check_order(p)
    X = as_samples(X)
    centers = X if centers is None else as_samples(centers, "centers", X.shape[1])
    width = as_width(width, centers)
    check_size(len(X), len(centers), "The matrix of distances")
    distances = np.empty((len(X), len(centers)))
    to_centers = squared_distances(centers, width)

    def euclidean(rows: slice) -> None:
        for block, squared in to_centers.blocks(X[rows]):
            np.sqrt(squared, out=distances[rows][block])

    def any_norm(rows: slice) -> None:
        for block in row_blocks(rows.stop - rows.start, centers.size):
            distances[rows][block] = norm((X[rows][block, None] - centers) / width, p)

    for_each_block(euclidean if p == 2 else any_norm, *distances.shape)
    return distances


def _check_order(p: float) -> None:
    if not isinstance(p, Real) or not float(p) >= 1:
        raise ValueError(f"p must be 1 or more, not {p!r}: below 1 the triangle inequality fails.")


class SquaredDistances:
    """The squared scaled distances s² = ||(x - c) / width||² to a fixed set of centres.

    One matrix product gives them all:  |x - c|² = (x, |x|², 1) · (-2c, 1, |c|²).
    That sum cancels when x is close to c, so those few entries are computed again from the
    differences. Every entry keeps about 12 digits, none is negative, and x = c gives exactly 0.
    """

    def __init__(self, centers: Array, width: Array) -> None:
        self._centers = centers
        self._per_center = width.T**-2.0 if width.ndim == 2 else None
        self._width = np.ones(centers.shape[1]) * (1.0 if width.ndim == 2 else width)
        self._origin = centers.mean(axis=0)  # a large offset would make every entry cancel
        scaled, lengths = self._scale(centers)
        self._right = np.vstack([-2 * scaled.T, np.ones(len(centers)), lengths])
        self._radius = np.sqrt(lengths.max())

    def _scale(self, points: Array) -> tuple[Array, Array]:
        scaled = (points - self._origin) / self._width
        lengths = np.einsum("ij,ij->i", scaled, scaled)
        if not lengths.max() < 1e300:
            raise ValueError(OVERFLOW)
        return scaled, lengths

    def blocks(
        self, X: Array, factor: float = 1.0, cap: float = np.inf, smooth: bool = False
    ) -> Iterator[tuple[slice, Array]]:
        """Yield (rows, factor * min(s², cap)) in cache-sized blocks; each overwrites the last.

        Pass `smooth=True` if an absolute error of 1e-12 in s², of either sign, does no harm.
        """
        scaled, lengths = self._scale(X)
        left = np.column_stack([scaled, lengths, np.ones(len(X))])
        farthest = lengths.max()
        largest = (np.sqrt(farthest) + self._radius) ** 2  # by the triangle inequality
        factors: Array | float = factor
        if self._per_center is not None:
            largest, factors = largest * self._per_center.max(), factor * self._per_center
        product_is_enough = smooth and self._per_center is None and CANCELLATION * farthest < 1
        if product_is_enough:
            left *= factor  # on the small matrix, which saves a pass over the large one

        for rows, squared in scratch_blocks(len(X), len(self._centers)):
            np.matmul(left[rows], self._right, out=squared)
            if not product_is_enough:
                self._repair(squared, X[rows], CANCELLATION * lengths[rows].max())
                if factor != 1 or self._per_center is not None:
                    squared *= factors
            if largest > cap:
                squared.clip(*sorted([0, factor * cap]), out=squared)
            yield rows, squared

    def _repair(self, squared: Array, X: Array, doubtful_below: float) -> None:
        doubtful = (squared < doubtful_below).ravel().nonzero()[0]
        if len(doubtful) > squared.size // 32:  # then redoing the whole block is quicker
            cdist(X, self._centers, "sqeuclidean", w=self._width**-2.0, out=squared)
        elif len(doubtful):
            i, j = np.divmod(doubtful, squared.shape[1])
            differences = (X.take(i, axis=0) - self._centers.take(j, axis=0)) / self._width
            squared.put(doubtful, np.einsum("ij,ij->i", differences, differences))


class OwnWidthDistances:
    """The same with a width for each centre and feature, as in a sum of several networks.

    With p = 1 / width², the product is  s² = (x², x, 1) · (p, -2pc, p·c²).
    """

    def __init__(self, centers: Array, width: Array) -> None:
        self._centers, self._width, self._origin = centers, width, np.median(centers, axis=0)
        c, p = centers - self._origin, width**-2.0
        self._right = np.vstack([p.T, -2 * (p * c).T, (p * c**2).sum(axis=1)])

    def blocks(
        self, X: Array, factor: float = 1.0, cap: float = np.inf, smooth: bool = False
    ) -> Iterator[tuple[slice, Array]]:
        """As `SquaredDistances.blocks`."""
        x = X - self._origin
        if not (np.abs(x).max(axis=0) < 1e150 * self._width.min(axis=0).clip(max=1)).all():
            raise ValueError(OVERFLOW)
        left, doubtful_below = (
            np.column_stack([x**2, x, np.ones(len(x))]),
            CANCELLATION * self._right[-1],
        )
        for rows, squared in scratch_blocks(len(X), len(self._centers)):
            np.matmul(left[rows], self._right, out=squared)
            i, j = np.divmod(np.flatnonzero(squared <= doubtful_below), squared.shape[1])
            squared[i, j] = (((X[rows][i] - self._centers[j]) / self._width[j]) ** 2).sum(axis=1)
            yield rows, np.multiply(squared.clip(max=cap, out=squared), factor, out=squared)


def squared_distances(centers: Array, width: Array) -> SquaredDistances | OwnWidthDistances:
    """Return the one that suits the shape of `width`."""
    own = width.ndim == 2 and width.shape[1] > 1
    return (OwnWidthDistances if own else SquaredDistances)(centers, width)
