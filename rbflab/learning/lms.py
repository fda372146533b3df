"""Train the output weights one sample at a time: the least-mean-squares rule (Chapter 7).

    e = w·g + b - y,    w <- w - rate * e * g,    b <- b - rate * e

where g is the hidden layer's response to the sample.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas

from rbflab.arrays import Array, Seed, as_positive, as_samples, as_targets, check_size
from rbflab.blocks import one_blas_thread, row_blocks
from rbflab.learning.lbfgs import warn_unfinished
from rbflab.learning.problem import Problem
from rbflab.learning.result import Result
from rbflab.polynomials import Polynomial
from rbflab.scale.progress import progress

STALL = 50  # epochs without a gain of 0.1% after which training with no goal stops


@dataclass(frozen=True)
class Epoch:
    """The weights after a pass through the samples, and their mean squared error."""

    weights: Array
    mse: float


def lms_epochs(A: ArrayLike, y: ArrayLike, rate: float, seed: Seed = None) -> Iterator[Epoch]:
    """Yield the weights of  A w ≈ y  after each pass, for ever, starting from zero.

    Give `A` a column of ones for a bias. With a seed, each pass takes the rows in a new random
    order; with none, in the order given.

    >>> first = next(lms_epochs([[1.0], [1.0]], [1, 3], rate=0.5))
    >>> first.weights
    array([1.75])
    """
    A, rate = as_samples(A, "A"), float(as_positive(rate, "rate"))
    y = as_targets(y, len(A))
    Y = y.reshape(len(A), -1)
    W, rng = np.zeros((A.shape[1], Y.shape[1])), np.random.default_rng(seed)
    while True:
        order = np.arange(len(A)) if seed is None else rng.permutation(len(A))
        targets = Y[order]
        for block in row_blocks(len(A), 1, entries=32):
            # Sample i meets weights that the earlier ones have changed, so its error is
            # e_i = (a_i·w - y_i) - rate * sum_{j<i} (a_i·a_j) e_j: a triangular system, which
            # gives what 32 single updates would, without a Python loop.
            a = A.take(order[block], axis=0)
            overlaps = blas.dsyrk(rate, a.T, trans=1, lower=1)
            errors = blas.dtrsm(1.0, overlaps, a.dot(W) - targets[block], lower=1, diag=1)
            W = blas.dgemm(-rate, a.T, errors, 1.0, W)
        yield Epoch(W.reshape(-1, *y.shape[1:]), float(np.mean((A @ W - Y) ** 2)))


def fit_lms(
    problem: Problem,
    centers: Array,
    width: ArrayLike,
    learning_rate: float,
    goal: float | None,
    max_iter: int,
    seed: Seed,
) -> Result:
    """Train until the MSE is at most `goal`, or for `max_iter` epochs; keep the best epoch.

    The rate is `learning_rate` over the largest squared length of a row, so that any
    `learning_rate` below 2 is stable.
    """
    if not 0 < float(as_positive(learning_rate, "learning_rate")) < 2:
        raise ValueError(f"learning_rate must be below 2, or LMS diverges; it is {learning_rate}.")
    layer, N = problem.layer(centers, width), len(problem.X)
    check_size(N, 2 * len(layer), "What LMS holds in memory (solver='direct' holds none of it)")
    # Entries of about 1, as in a column of ones, so that the tail learns as fast as a unit.
    tail = Polynomial(problem.degree, problem.tail.origin, problem.tail.coefficients * np.sqrt(N))
    A = np.hstack([layer.matrix(problem.X), tail.at(problem.X)])
    rate = learning_rate / (np.einsum("ij,ij->i", A, A).max() or 1.0)

    best = Epoch(np.zeros((A.shape[1], problem.Y.shape[1])), float(np.mean(problem.Y**2)))
    errors, reason, last_gain = [best.mse], "max_iter", 0
    epochs = islice(lms_epochs(A, problem.Y, rate, np.random.default_rng(seed)), max_iter)
    with one_blas_thread:
        for epoch in progress(epochs, "LMS epochs", max_iter):
            if epoch.mse < 0.999 * errors[last_gain]:
                last_gain = len(errors)
            errors.append(epoch.mse)
            best = min(best, epoch, key=lambda candidate: candidate.mse)
            if epoch.mse <= goal if goal is not None else len(errors) - last_gain > STALL:
                reason = "converged" if goal is None else "goal"
                break
    if reason == "max_iter":
        warn_unfinished(max_iter)
    w, b = np.vsplit(best.weights, [len(layer)])
    network = problem.network(layer, w, tail, b)
    n_epochs = errors.index(best.mse)
    return Result(network, 0.0, reason, {"mse": np.array(errors[: n_epochs + 1])}, n_epochs)
