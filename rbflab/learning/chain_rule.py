"""The chain rule through the distances, which every gradient method here needs (Chapter 9).

With q = sum_k (x_k - c_k)² / width_k²,

    dq / dc_k = -2 (x_k - c_k) / width_k²,    dq / d ln(width_k) = -2 (x_k - c_k)² / width_k².
"""

import numpy as np

from rbflab.arrays import Array
from rbflab.hidden import HiddenLayer


class DistanceChain:
    """Sums those derivatives over a fixed set of points, by one matrix product."""

    def __init__(self, points: Array) -> None:
        self._origin = points.mean(axis=0)
        x = points - self._origin
        self._moments = np.column_stack([np.ones(len(x)), x, x**2])

    def __call__(self, dE_dq: Array, centers: Array, width: Array) -> tuple[Array, Array]:
        """Given dE/dq as (centres, points), return dE/dc and dE/d ln(width), both (M, d)."""
        c = centers - self._origin
        total, first, second = np.hsplit(dE_dq @ self._moments, [1, 1 + c.shape[1]])
        factor = -2 / width**2
        return factor * (first - total * c), factor * (second - 2 * first * c + total * c**2)


def layer_gradients(layer: HiddenLayer, X: Array, dE_dG: Array) -> tuple[Array, Array]:
    """Given dE/dG, which is overwritten, return dE/dc and dE/d ln(width) in their own shapes."""
    for block, slopes in layer.slope_blocks(X):
        dE_dG[block] *= slopes
    by_center, by_log_width = DistanceChain(X)(dE_dG.T, layer.centers, layer.width)
    # A width that several units or features share collects the gradient of each.
    if layer.width.shape == by_log_width.shape:
        return by_center, by_log_width
    if layer.width.ndim == 2:
        return by_center, by_log_width.sum(axis=1, keepdims=True)
    return by_center, by_log_width.sum(axis=0 if layer.width.ndim else None)
