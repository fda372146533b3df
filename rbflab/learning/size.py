"""The error of a network on its first m centres, for every m from one factorisation (Chapter 15).

If G'G + alpha I = L L' and z = L^-1 G'y, with the tail removed, the leading m x m corner of L
belongs to the first m centres. Their penalised squared error is y'y - (z_1² + ... + z_m²), and
their effective number of parameters is m - alpha * (the sum of squares in m rows of L^-1).
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from rbflab.arrays import Array, column_scales
from rbflab.learning.problem import Problem
from rbflab.learning.ridge import RESOLUTION


def gcv_by_size(problem: Problem, centers: Array, width: Array, alpha: float) -> Array:
    """Return generalized cross-validation scores, with each output in units of its spread."""
    A = problem.tall_matrix(problem.layer(centers, width))
    (t, g, y), products = A.columns.parts, A.inner_products()
    alpha = max(alpha, RESOLUTION * np.trace(products[g, g]), 1e-30)
    products -= products[t].T @ products[t]  # T is orthonormal
    identity, N = np.eye(len(centers)), len(problem.X)
    L = cholesky(products[g, g] + alpha * identity, lower=True)
    z = solve_triangular(L, products[g, y], lower=True)
    errors = (products[y, y].diagonal() - np.cumsum(z**2, axis=0)) / column_scales(problem.Y) ** 2
    inverse = solve_triangular(L, identity, lower=True)
    parameters = t.stop + np.cumsum(1 - alpha * (inverse**2).sum(axis=1))
    return errors.clip(min=0).mean(axis=1) / N / (1 - parameters / N).clip(min=1e-9) ** 2
