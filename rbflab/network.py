"""A finished network:  f(x) = sum_j w_j phi(||(x - c_j) / width||) + tail(x)."""

from collections.abc import Iterable
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from rbflab.arrays import Array, as_finite, as_samples, as_targets, check_columns, frozen
from rbflab.blocks import for_each_block
from rbflab.hidden import HiddenLayer
from rbflab.kernels import Kernel, KernelLike
from rbflab.polynomials import Polynomial, count_terms
from rbflab.storage import load, save


class Network:
    """An immutable radial basis function network. Call it, or `predict`, to evaluate it.

    Parameters
    ----------
    centers : array
        Shape (M, d), or (M,) for points on a line.
    width : number or array
        One for all, one per feature (d,), one per centre (M, 1), or one per both (M, d).
    weights : array
        Shape (M,), or (M, K) for K outputs.
    tail : None, number, array or Polynomial
        Nothing, a bias, a bias for each output, or a polynomial.
    kernel : str or function
        A name from `KERNELS`, or a function of s.
    feature_names : None or d strings
        If given, a table must have these columns, in this order. Plain arrays always pass.

    Examples
    --------
    >>> from rbflab import Network
    >>> bump = Network(centers=[0.0], width=1.0, weights=[2.0], tail=1.0)
    >>> bump([0.0, 1.0, 100.0]).round(3)
    array([3.   , 2.213, 1.   ])
    """

    def __init__(
        self,
        centers: ArrayLike,
        width: ArrayLike,
        weights: ArrayLike,
        tail: Polynomial | ArrayLike | None = None,
        kernel: KernelLike = "gaussian",
        feature_names: Iterable[str] | None = None,
    ) -> None:
        self._layer = HiddenLayer(centers, width, kernel)
        self._weights = frozen(as_targets(weights, len(self._layer), "weights"))
        self._tail = _as_tail(tail, self.centers.shape[1], self._weights.shape[1:])
        self._feature_names = _as_names(feature_names, self.centers.shape[1])

    @property
    def centers(self) -> Array:
        """The centres as rows, shape (M, d)."""
        return self._layer.centers

    @property
    def width(self) -> Array:
        """One width, or one per feature (d,), per centre (M, 1) or per both (M, d)."""
        return self._layer.width[()]

    @property
    def kernel(self) -> Kernel:
        """The radial function."""
        return self._layer.kernel

    @property
    def weights(self) -> Array:
        """The output weights, shape (M,) or (M, K)."""
        return self._weights

    @property
    def tail(self) -> Polynomial:
        """The polynomial added to the weighted sum."""
        return self._tail

    @property
    def bias(self) -> Array:
        """The tail's constant term, which is a number, or one per output. It is 0 with no tail."""
        return self._tail.coefficients[:1].sum(axis=0)

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The columns that a table must have, or None."""
        return self._feature_names

    def with_feature_names(self, names: Iterable[str] | None) -> "Network":
        """Return the same network for tables with these columns, or for any if None."""
        return Network(self.centers, self.width, self.weights, self.tail, self.kernel, names)

    def _samples(self, X: ArrayLike) -> Array:
        check_columns(X, self._feature_names)
        return as_samples(X, "X", self.centers.shape[1])

    def design_matrix(self, X: ArrayLike) -> Array:
        """Return the hidden layer's outputs G, shape (N, M)."""
        return self._layer.matrix(self._samples(X))

    def predict(self, X: ArrayLike) -> Array:
        """Return f at each row of `X`, shape (N,) or (N, K).

        Apart from the result, the memory used does not grow with N.
        """
        samples = self._samples(X)
        outputs = np.empty((len(samples), *self._weights.shape[1:]))

        def evaluate(rows: slice) -> None:
            self._layer.weighted_sum(samples[rows], self._weights, out=outputs[rows])
            outputs[rows] += self._tail.at(samples[rows])

        for_each_block(evaluate, len(samples), len(self._layer) + samples.shape[1])
        return outputs

    __call__ = predict

    def gradient(self, X: ArrayLike) -> Array:
        """Return df/dx at each row of `X`, shape (N, d), or (N, K, d) for K outputs.

        A `"linear"` unit has a kink at its centre, and contributes 0 there.

        >>> from rbflab import Network
        >>> Network([0.0], 1.0, [1.0]).gradient([1.0]).round(4)
        array([[-0.6065]])
        """
        samples, (M, d) = self._samples(X), self.centers.shape
        # df/dx = sum_j (d phi / d s²) * 2 w_j (x - c_j) / width², as  x * total - moment.
        origin, W = self.centers.mean(axis=0), self._weights.reshape(M, -1, 1)
        factors = 2 * W * np.broadcast_to(self._layer.width**-2.0, (M, d))[:, None]
        summands = np.hstack([factors, factors * (self.centers - origin)[:, None]]).reshape(M, -1)
        gradients = np.empty((len(samples), W.shape[1], d))

        def evaluate(rows: slice) -> None:
            for block, slopes in self._layer.slope_blocks(samples[rows]):
                total, moment = np.hsplit(np.dot(slopes, summands).reshape(len(slopes), -1, d), 2)
                gradients[rows][block] = (samples[rows][block] - origin)[:, None] * total - moment

        for_each_block(evaluate, len(samples), M + gradients[0].size)
        gradients = gradients.reshape(len(samples), *self._weights.shape[1:], d)
        for k in range(d if self._tail.degree > 0 else 0):
            gradients[..., k] += self._tail.derivative(k).at(samples)
        return gradients

    def save(self, path: str | PathLike) -> None:
        """Write the network to a .npz file, which every later release will open.

        If that fails, a file that was already there is kept.

        >>> from tempfile import TemporaryDirectory
        >>> from rbflab import Network
        >>> with TemporaryDirectory() as folder:
        ...     Network([0.0], 1.0, [2.0]).save(f"{folder}/bump.npz")
        ...     Network.load(f"{folder}/bump.npz").weights
        array([2.])
        """
        save(self, path)

    @classmethod
    def load(cls, path: str | PathLike) -> "Network":
        """Read what `save` wrote. The file holds no pickle, so opening it runs no code."""
        return load(path, cls)

    def __reduce__(self) -> tuple[type, tuple]:
        # Through the constructor, so that a copy is read-only too.
        parts = self.centers, self.width, self.weights, self.tail, self.kernel
        return Network, (*parts, self.feature_names)

    def __repr__(self) -> str:
        n_centers, n_features = self.centers.shape
        return (
            f"<Network: {n_features} input(s), {n_centers} {self.kernel.name} unit(s), "
            f"{self._weights[0].size} output(s), tail of degree {self._tail.degree}>"
        )


def _as_names(names: Iterable[str] | None, n_features: int) -> tuple[str, ...] | None:
    if names is None:
        return None
    given = [names] if isinstance(names, str) else list(names)
    if len(given) != n_features or not all(isinstance(name, str) for name in given):
        raise ValueError(f"feature_names must be {n_features} string(s), not {given}.")
    return tuple(map(str, given))


def _as_tail(
    tail: Polynomial | ArrayLike | None, n_features: int, outputs: tuple[int, ...]
) -> Polynomial:
    if tail is None:
        return Polynomial(-1, np.zeros(n_features), np.zeros((0, *outputs)))
    if not isinstance(tail, Polynomial):
        bias = as_finite(tail, "tail")
        if bias.shape not in [(), outputs]:
            raise ValueError(f"tail must be one bias, or one per output, not shape {bias.shape}.")
        return Polynomial(0, np.zeros(n_features), np.broadcast_to(bias, (1, *outputs)))
    expected = (count_terms(n_features, tail.degree), *outputs)
    if tail.origin.shape != (n_features,) or tail.coefficients.shape != expected:
        raise ValueError(
            f"The tail needs an origin of shape ({n_features},) and coefficients of shape "
            f"{expected}, not {tail.origin.shape} and {tail.coefficients.shape}."
        )
    return tail
