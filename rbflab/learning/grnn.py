"""The general regression neural network: a weighted mean of the targets (Chapter 12).

    f(x) = sum_i y_i exp(-s_i²/2) / sum_i exp(-s_i²/2),    s_i = ||(x - x_i) / width||

Subtracting the least s_i² from them all changes nothing, and makes the largest weight exactly 1:
the denominator is never 0, however far x is from the data.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rbflab.arrays import Array, Indices, as_samples, as_targets, as_width, frozen
from rbflab.blocks import for_each_block, map_blocks
from rbflab.distances import SquaredDistances
from rbflab.learning.chain_rule import DistanceChain

CRITERIA = ("squared", "absolute")
LEAST_EXPONENT = -345.0  # weights below 1e-150 change no sum, and are slow to compute


class WeightedMean:
    """The pattern, summation and output layers, for checked X (N, d) and Y (N, K)."""

    def __init__(self, X: Array, Y: Array, width: ArrayLike) -> None:
        self.X, self.Y, self.width = X, Y, frozen(as_width(width, X))
        if self.width.ndim == 2:
            raise ValueError("A GRNN takes one width, or one per feature.")
        self._distances = SquaredDistances(X, self.width)
        self._summands = np.column_stack([Y, np.ones(len(X))])  # numerators, then denominator

    def blocks(
        self, queries: Array, left_out: Indices | None = None
    ) -> Iterator[tuple[slice, Array, Array, Array]]:
        """Yield (rows, outputs, weights, their totals). Query i ignores sample `left_out[i]`."""
        floor = np.full(len(self.X), LEAST_EXPONENT)
        for block, exponents in self._distances.blocks(queries, factor=-0.5, smooth=True):
            if left_out is not None:
                exponents[np.arange(len(exponents)), left_out[block]] = -np.inf
            exponents -= exponents.max(axis=1, keepdims=True)
            weights = np.exp(np.maximum(exponents, floor, out=exponents), out=exponents)
            sums = np.dot(weights, self._summands)
            yield block, sums[:, :-1] / sums[:, -1:], weights, sums[:, -1:]

    def __call__(self, queries: Array, left_out: Indices | None = None) -> Array:
        """Return the outputs, shape (len(queries), K)."""
        outputs = np.empty((len(queries), self.Y.shape[1]))

        def evaluate(rows: slice) -> None:
            ignored = None if left_out is None else left_out[rows]
            for block, means, _, _ in self.blocks(queries[rows], ignored):
                outputs[rows][block] = means

        for_each_block(evaluate, len(queries), len(self.X))
        return outputs

    def gradient(self, queries: Array) -> Array:
        """Return df/dx, (Q, K, d): the weighted covariance of targets and inputs, over width²."""
        (N, d), K = self.X.shape, self.Y.shape[1]
        x, y = self.X - self.X.mean(axis=0), self.Y - self.Y.mean(axis=0)
        moments = np.hstack([x, y, (y[:, :, None] * x[:, None]).reshape(N, -1)])
        x, y, products = np.hsplit(WeightedMean(self.X, moments, self.width)(queries), [d, d + K])
        return (products.reshape(-1, K, d) - y[:, :, None] * x[:, None]) / self.width**2

    def loo_errors(self, rows: Indices, criterion: str) -> Array:
        """Return each output's mean leave-one-out error over these samples."""
        return loss(self(self.X[rows], rows), self.Y[rows], criterion, len(self.X))[0].mean(axis=0)

    def loo_ladder(self, rows: Indices, criterion: str, count: int) -> Array:
        """Return those errors at `count` widths, (count, K), each 1 / sqrt(2) of the one before.

        That step squares every weight, so the whole ladder needs only one exponential.
        """
        floor = np.full(len(self.X), 1e-35)  # can be squared three times without underflow

        def of_rows(task: slice) -> Array:
            sums = np.empty((count, task.stop - task.start, self._summands.shape[1]))
            for block, _, weights, _ in self.blocks(self.X[rows[task]], rows[task]):
                for rung in range(count):
                    np.dot(weights, self._summands, out=sums[rung, block])
                    if rung % 3 == 0:
                        np.maximum(weights, floor, out=weights)
                    weights *= weights
            means = sums[..., :-1] / sums[..., -1:]
            return loss(means, self.Y[rows[task]], criterion, len(self.X))[0].sum(axis=1)

        return np.sum(list(map_blocks(of_rows, len(rows), len(self.X))), axis=0) / len(rows)

    def loo_gradient(self, rows: Indices, criterion: str, importance: Array) -> tuple[float, Array]:
        """Return the weighted sum of those errors, and its gradient by each feature's ln(width).

        With p_j the share of sample j in the mean,  df / ds_j² = -p_j (y_j - f) / 2.
        """
        chain = DistanceChain(self.X)

        def of_rows(task: slice) -> Array:
            queries, targets, total = self.X[rows[task]], self.Y[rows[task]], 0.0
            gradient = np.zeros(self.X.shape[1])
            for block, means, weights, totals in self.blocks(queries, rows[task]):
                losses, slopes = loss(means, targets[block], criterion, len(self.X))
                by_mean = -0.5 * slopes * importance / totals
                against = np.column_stack([by_mean, -(by_mean * means).sum(axis=1)])
                weights *= against @ self._summands.T  # now dE / ds²
                total += losses.sum(axis=0) @ importance
                gradient += chain(weights, queries[block], self.width)[1].sum(axis=0)
            return np.append(total, gradient)

        sums = np.sum(list(map_blocks(of_rows, len(rows), len(self.X))), axis=0) / len(rows)
        return float(sums[0]), sums[1:]


def most_probable(probabilities: Array) -> Indices:
    """Return the column of each row's largest entry. The first wins a tie, despite rounding."""
    largest = probabilities.max(axis=1, keepdims=True)
    return (probabilities >= largest - 1e-11 * np.abs(largest)).argmax(axis=1)


def doubted(one_hot: Array, n_samples: int) -> Array:
    """Soften 0 and 1 by Laplace's rule: N samples with no error do not prove that none occur."""
    return (n_samples * one_hot + 1 / one_hot.shape[1]) / (n_samples + 1)


def loss(outputs: Array, targets: Array, criterion: str, n_samples: int) -> tuple[Array, Array]:
    """Return the loss of each output, and its slope."""
    if criterion == "log":  # for one-hot targets; times K, so that the mean is the log loss
        weights = doubted(targets, n_samples) * targets.shape[1]
        # The wrong classes have a high floor, or those that lie farthest away would set the width.
        probabilities = outputs + np.where(
            targets, 1e-30, (targets.shape[1] * (n_samples + 1.0)) ** -2
        )
        return -weights * np.log(probabilities), -weights / probabilities
    residuals = outputs - targets
    if criterion == "absolute":
        return np.abs(residuals), np.sign(residuals)
    return residuals**2, 2 * residuals


def check_criterion(criterion: str) -> str:
    """Return `criterion` if it suits regression."""
    if criterion not in CRITERIA:
        raise ValueError(f"criterion must be one of {CRITERIA}, not {criterion!r}.")
    return criterion


def grnn_predict(X: ArrayLike, y: ArrayLike, width: ArrayLike, queries: ArrayLike) -> Array:
    """Return the GRNN's outputs at `queries`, shape (Q,) or (Q, K) as `y` is.

    >>> grnn_predict([0, 1], [10, 20], width=1.0, queries=[0.5, 100])
    array([15., 20.])
    """
    mean, outputs = _checked(X, y, width)
    return mean(as_samples(queries, "queries", mean.X.shape[1])).reshape(-1, *outputs)


def grnn_loo_error(
    X: ArrayLike, y: ArrayLike, width: ArrayLike, criterion: str = "squared"
) -> float:
    """Return the mean "squared" or "absolute" error of predicting each sample from the others.

    >>> grnn_loo_error([0, 1], [10, 20], width=1.0, criterion="absolute")
    10.0
    """
    mean, _ = _checked(X, y, width)
    if len(mean.X) < 2:
        raise ValueError("Leave-one-out error needs at least two samples.")
    return float(mean.loo_errors(np.arange(len(mean.X)), check_criterion(criterion)).mean())


def _checked(X: ArrayLike, y: ArrayLike, width: ArrayLike) -> tuple[WeightedMean, tuple[int, ...]]:
    X = as_samples(X)
    y = as_targets(y, len(X))
    return WeightedMean(X, y.reshape(len(X), -1), width), y.shape[1:]
