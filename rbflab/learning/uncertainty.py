"""Error bars for the regularization network, read as a Gaussian process (Chapter 18).

A prediction is a weighted sum u'y of the targets. If their covariance is scale * (G + alpha I),
its error against a new measurement at x has the variance

    scale * (alpha + phi(0) - 2 u'g + u'(G + alpha I) u),

where g holds the units' responses at x. The network's own u is the one that makes this least,
among those that reproduce the tail exactly.
"""

from functools import reduce
from operator import iadd

import numpy as np

from rbflab.arrays import Array, site_means
from rbflab.blocks import TASK_ENTRIES, row_blocks
from rbflab.learning.exact import Further, SiteProblem
from rbflab.learning.problem import Problem


class ErrorBars:
    """The standard deviation of prediction minus new measurement, noise included."""

    def __init__(self, problem: Problem, width: Array, alpha: float, further: Further = ()) -> None:
        self._sites = sites = SiteProblem(problem)
        self._layers = [
            (problem.layer(sites.X, each), share) for each, share in [(width, 1.0), *further]
        ]
        self._system = sites.factor(width, alpha, further)
        if not self._system.definite:  # singular to rounding, so let rounding count as noise
            rounding = 1e-14 * len(sites.X) * self._system.scale
            self._system = sites.factor(width, alpha + rounding, further)
        n, n_repeats = len(sites.X) - sites.T.shape[1], len(problem.X) - len(sites.X)
        if n < 1 or not self._system.definite:
            raise ValueError(
                "Error bars need a positive definite kernel, and more distinct samples than the "
                "tail has terms."
            )
        w, _ = self._system.solve(sites.Y)
        self._scale = np.abs((sites.Y * w).sum(axis=0)) / n  # the most likely, for each output
        # Repeats show the noise directly. They may be mere copies, so they can only raise it.
        site = problem.sites[1]
        scatter = ((problem.Y - site_means(problem.Y, site)[site]) ** 2).sum(axis=0)
        noise = alpha * self._scale
        self._noise = np.maximum(noise, (n * noise + scatter) / (n + n_repeats))

    def __call__(self, X: Array) -> Array:
        """Return an (N, K) array for the rows of `X`."""
        variances = np.empty((len(X), 1))
        at_zero = sum(share * layer.kernel(0.0) for layer, share in self._layers)
        for rows in row_blocks(len(X), len(self._sites.X), 8 * TASK_ENTRIES):
            g = reduce(iadd, (share * layer.matrix(X[rows]) for layer, share in self._layers))
            t = self._sites.tail.at(X[rows])
            variances[rows, 0] = at_zero + self._system.least_quadratic(g.T, t.T)
        return np.sqrt(variances.clip(min=0) * self._scale + self._noise)
