"""The hidden layer: G_ij = phi(||(x_i - c_j) / width||)."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from rbflab.arrays import Array, as_samples, as_width, check_size, frozen
from rbflab.blocks import for_each_block
from rbflab.distances import squared_distances
from rbflab.kernels import KernelLike, get_kernel


class HiddenLayer:
    """M radial units. Every design matrix and every prediction in the package comes from here.

    The constructor checks its input. The methods take a checked (N, d) array.
    """

    def __init__(self, centers: ArrayLike, width: ArrayLike, kernel: KernelLike) -> None:
        self.centers = frozen(as_samples(centers, "centers"))
        self.width = frozen(as_width(width, self.centers))
        self.kernel = get_kernel(kernel, self.centers.shape[1])
        self._distances = squared_distances(self.centers, self.width)

    def __len__(self) -> int:
        return len(self.centers)

    def _arguments(self, X: Array, smooth: bool = False) -> Iterator[tuple[slice, Array]]:
        return self._distances.blocks(X, self.kernel.factor, self.kernel.reach**2, smooth)

    def fill(self, X: Array, G: Array) -> None:
        """Write the design matrix of `X` into `G`, on the calling thread."""
        for block, q in self._arguments(X):
            G[block] = self.kernel.formula(q)

    def matrix(self, X: Array) -> Array:
        """Return the design matrix G, shape (N, M)."""
        check_size(len(X), len(self), "The design matrix")
        G = np.empty((len(X), len(self)))
        for_each_block(lambda rows: self.fill(X[rows], G[rows]), *G.shape)
        return G

    def upper_triangle(self) -> Array:
        """Return G for the centres themselves, valid on and above its diagonal: half the work."""
        C, G = self.centers, np.zeros((len(self), len(self)))

        def from_the_diagonal(rows: slice) -> None:
            later = HiddenLayer(C[rows.start :], self.width, self.kernel) if rows.start else self
            later.fill(C[rows], G[rows, rows.start :])

        for_each_block(from_the_diagonal, *G.shape)
        return G

    def slope_blocks(self, X: Array) -> Iterator[tuple[slice, Array]]:
        """Yield (rows, d phi / d s²) in cache-sized blocks."""
        for block, q in self._arguments(X):
            yield block, self.kernel.factor * self.kernel.derivative(q)

    def weighted_sum(self, X: Array, weights: Array, out: Array) -> None:
        """Write G @ weights into `out` on the calling thread, without ever holding G."""
        for block, q in self._arguments(X, self.kernel.smooth):
            np.dot(self.kernel.formula(q), weights, out=out[block])


def joined(layers: Sequence[HiddenLayer]) -> HiddenLayer:
    """Return the units of all these layers, which share a kernel, as one layer."""
    if len(layers) == 1:
        return layers[0]
    widths = np.vstack([np.broadcast_to(layer.width, layer.centers.shape) for layer in layers])
    return HiddenLayer(np.vstack([layer.centers for layer in layers]), widths, layers[0].kernel)


def design_matrix(
    X: ArrayLike, centers: ArrayLike, width: ArrayLike = 1.0, kernel: KernelLike = "gaussian"
) -> Array:
    """Return G, shape (N, M): the response of the unit at each centre to each sample.

    `X` is (N, d) and `centers` is (M, d); 1-D arrays are points on a line. `width` is a number,
    one per feature (d,), one per centre (M, 1), or one per both (M, d).

    >>> from rbflab import design_matrix
    >>> design_matrix([0, 1, 2], centers=[0, 2], width=1.0).round(3)
    array([[1.   , 0.135],
           [0.607, 0.607],
           [0.135, 1.   ]])
    """
    layer = HiddenLayer(centers, width, kernel)
    return layer.matrix(as_samples(X, "X", layer.centers.shape[1]))
