"""The polynomial tail of a network (Chapter 4). Degree 0 is a bias, and -1 is no tail."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from rbflab.arrays import (
    Array,
    as_finite,
    as_integer,
    as_samples,
    check_size,
    column_scales,
    frozen,
)

MAX_TERMS = 5_000
# A term that the data tell from the earlier ones by less than this would be fitted to rounding,
# such as that of inputs stored in single precision.
UNDETERMINED = 1e-4


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A polynomial in x - origin, in the data's own units. Call it to evaluate it.

    `coefficients` has a row for each term, by rising degree. With u = x - origin in two
    dimensions the terms are 1, u0, u1, u0², u0 u1, u1², and so on.

    >>> from rbflab import Polynomial
    >>> line = Polynomial(degree=1, origin=[10.0], coefficients=[1.0, 2.0])
    >>> line([10, 13])
    array([1., 7.])
    >>> line.derivative(0)([10, 13])
    array([2., 2.])
    """

    degree: int
    origin: Array
    coefficients: Array

    def __post_init__(self) -> None:
        as_integer(self.degree, "degree", -1)
        as_finite(np.append(self.origin, self.coefficients), "The tail")
        object.__setattr__(self, "origin", frozen(self.origin))
        object.__setattr__(self, "coefficients", frozen(self.coefficients))

    def __reduce__(self) -> tuple[type, tuple]:
        return Polynomial, (self.degree, self.origin, self.coefficients)

    def __call__(self, X: ArrayLike) -> Array:
        return self.at(as_samples(X, "X", len(self.origin)))

    def at(self, X: Array) -> Array:
        """Return the values at the rows of a checked (N, d) array."""
        return np.dot(monomials(X, self.origin, self.degree), self.coefficients)

    def derivative(self, feature: int) -> "Polynomial":
        """Return the derivative by one feature."""
        terms = _terms(len(self.origin), self.degree)
        row_of = {factors: row for row, factors in enumerate(terms)}
        coefficients = np.zeros_like(self.coefficients)
        for factors, coefficient in zip(terms, self.coefficients, strict=True):
            if feature in factors:
                i = factors.index(feature)
                coefficients[row_of[factors[:i] + factors[i + 1 :]]] = (
                    factors.count(feature) * coefficient
                )
        return Polynomial(self.degree, self.origin, coefficients)

    def combine(self, amounts: Array) -> "Polynomial":
        """Treat the outputs as a basis, and return the polynomial with these amounts of each."""
        return Polynomial(self.degree, self.origin, self.coefficients @ amounts)

    def plus(self, constant: Array) -> "Polynomial":
        """Add a constant to each output. A polynomial of degree -1 has no terms, and stays 0."""
        coefficients = self.coefficients.copy()
        coefficients[:1] += constant
        return Polynomial(self.degree, self.origin, coefficients)


def count_terms(n_features: int, degree: int) -> int:
    """Return the number of monomials of at most this degree."""
    return comb(n_features + degree, n_features)


def _terms(n_features: int, degree: int) -> list[tuple[int, ...]]:
    """List the monomials by the features that they multiply: (0, 0, 1) is u0² u1."""
    features = range(n_features)
    return [term for n in range(degree + 1) for term in combinations_with_replacement(features, n)]


def monomials(X: Array, origin: Array, degree: int) -> Array:
    """Return every monomial in X - origin up to `degree`, one per column."""
    terms = _terms(X.shape[1], degree)
    columns = np.ones((len(X), len(terms)), order="F")
    for column, factors in enumerate(terms):
        for k in factors:
            columns[:, column] *= X[:, k] - origin[k]
    return columns


def tail_basis(X: Array, degree: int) -> Polynomial:
    """Return polynomials whose values at `X` are orthonormal and span every tail of `degree`.

    Terms that the samples cannot determine are left out, lower degrees being kept first: points
    on one line get no slope across it, and three points get a parabola however high the degree.
    """
    n_samples, n_features = X.shape
    n_terms = count_terms(n_features, degree)
    if n_terms > MAX_TERMS:
        raise ValueError(
            f"degree={degree} with {n_features} features makes a tail of {n_terms:,} terms; "
            f"the limit is {MAX_TERMS:,}. Lower the degree."
        )
    if degree <= 0:
        return Polynomial(degree, np.zeros(n_features), np.eye(n_terms) / np.sqrt(n_samples))

    check_size(n_samples, n_terms, "The matrix of the tail's terms")
    origin = X[0] + (X - X[0]).mean(axis=0)
    # Measured in standard deviations, the terms have the same size whatever the units.
    unit = monomials(column_scales(X)[None], np.zeros(n_features), degree)[0]
    basis = orthonormalise(monomials(X, origin, degree) / unit, n_features, degree)
    return Polynomial(degree, origin, basis[:, basis.any(axis=0)] / unit[:, None])


def orthonormalise(terms: Array, n_features: int, degree: int) -> Array:
    """Return the (L, L) matrix that makes the monomials `terms`, (N, L), orthonormal.

    It has a zero column for each undetermined term. A stack of matrices gives a stack.
    """
    *stack, n_samples, n_terms = terms.shape
    basis = np.zeros((*stack, n_terms, 0))
    for power in range(degree + 1):
        new = np.eye(n_terms)[
            :, count_terms(n_features, power - 1) : count_terms(n_features, power)
        ]
        earlier = terms @ basis
        least_size = UNDETERMINED * np.sqrt(n_samples)
        for _ in range(2):  # Gram-Schmidt; the second pass removes the first one's rounding
            new = new - basis @ (earlier.mT @ (terms @ new))
            _, sizes, directions = np.linalg.svd(terms @ new, full_matrices=False)
            new = new @ directions.mT / np.where(sizes > least_size, sizes, np.inf)[..., None, :]
            if sizes.min(initial=np.inf) > 0.03 * np.sqrt(n_samples):  # too little to remove
                break
            least_size = 0.5
        basis = np.concatenate([basis, new], axis=-1)
    return basis
