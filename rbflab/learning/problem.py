"""The training data as every solver needs them: checked, with a tail basis, and repeats known."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rbflab.arrays import (
    Array,
    Indices,
    as_integer,
    as_samples,
    as_targets,
    distinct_rows,
)
from rbflab.hidden import HiddenLayer
from rbflab.kernels import KernelLike, get_kernel
from rbflab.network import Network
from rbflab.polynomials import Polynomial, tail_basis
from rbflab.scale.tall import Columns, TallMatrix

ACCURACY = 1e-6  # how far a solved system may miss its targets, as a fraction of their range


class InaccurateSystemError(ValueError):
    """Rounding errors have swamped the solution of a linear system."""


class Problem:
    """Samples `X` (N, d), targets `Y` (N, K), a kernel and the degree of the tail.

    With a tail, `Y` is stored less its mid-range `offset`, so that targets far from zero cost no
    digits. `network` adds the offset back.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, kernel: KernelLike = "gaussian", degree: int | None = None
    ) -> None:
        self.X = as_samples(X)
        self.y = as_targets(y, len(self.X))
        self.kernel = get_kernel(kernel, self.X.shape[1])
        default = max(0, self.kernel.least_degree)
        self.degree = default if degree is None else as_integer(degree, "degree", -1)
        Y = self.y.reshape(len(self.X), -1)
        self.offset = (Y.min(axis=0) + Y.max(axis=0)) / 2 * (self.degree >= 0)
        self.Y = Y - self.offset
        # If these samples stand in for a larger set, this makes that set's tall matrix.
        self.all_rows: Callable[..., TallMatrix] | None = None

    def subset(self, rows: Indices) -> "Problem":
        """Return the same problem on some of the samples."""
        return Problem(self.X[rows], self.y[rows], self.kernel, self.degree)

    def of_outputs(self, outputs: Indices) -> "Problem":
        """Return the same problem for some of the outputs."""
        if len(outputs) == self.Y.shape[1]:
            return self
        problem = Problem(self.X, self.y[:, outputs], self.kernel, self.degree)
        problem.all_rows = self.all_rows and partial(self.all_rows, outputs=outputs)
        return problem

    @cached_property
    def sites(self) -> tuple[Indices, Indices]:
        """The first row of each distinct input, and the site of each row."""
        return distinct_rows(self.X)

    @cached_property
    def tail(self) -> Polynomial:
        """Polynomials that span the tail and are orthonormal over the samples."""
        return tail_basis(self.X, self.degree)

    def layer(self, centers: ArrayLike, width: ArrayLike) -> HiddenLayer:
        """Return a hidden layer with this problem's kernel."""
        return HiddenLayer(as_samples(centers, "centers", self.X.shape[1]), width, self.kernel)

    def tall_matrix(self, layer: HiddenLayer) -> TallMatrix:
        """Return [T G Y] for this hidden layer."""
        columns = Columns(self.tail, layer, self.Y.shape[1])
        if self.all_rows is not None:
            return self.all_rows(columns, self.offset)
        return TallMatrix(columns, self.X, self.Y)

    def network(self, layer: HiddenLayer, weights: Array, tail: Polynomial, b: Array) -> Network:
        """Assemble a network from weights (M, K) and the amounts `b` (L, K) of a tail basis."""
        if self.y.ndim == 1:
            weights, b = weights[:, 0], b[:, 0]
        return Network(
            layer.centers, layer.width, weights, tail.combine(b).plus(self.offset), self.kernel
        )

    def check_degree(self) -> None:
        """Raise if the tail is too short for a unit on every sample."""
        if self.degree < self.kernel.least_degree:
            raise ValueError(
                f"The {self.kernel.name} kernel needs a polynomial tail of degree "
                f"{self.kernel.least_degree} or more, but degree is {self.degree}."
            )

    def refuse_conflicts(self) -> None:
        """Raise if one input has two targets, which no function can interpolate."""
        first, site = self.sites
        Y = self.Y
        differs = (np.abs(Y - Y[first][site]) > 1e-12 * np.abs(Y).max(axis=0)).any(axis=1)
        if differs.any():
            row = differs.argmax()
            raise ValueError(
                f"Rows {first[site[row]]} and {row} have the same input and different targets, so "
                "no function passes through both. Use alpha > 0, or average the targets."
            )

    def is_negligible(self, misses: Array) -> NDArray[np.bool_]:
        """Compare `misses`, with the outputs on the last axis, with each output's range."""
        allowed = 2 * ACCURACY * np.abs(self.Y).max(axis=0) + 1e-15 * np.abs(self.offset)
        return np.abs(misses) <= allowed

    def check_accuracy(self, misses: Array, width: Array, alpha: float) -> None:
        """Raise unless `misses`, which exact arithmetic would make zero, are negligible."""
        if not self.is_negligible(misses).all():
            shown = np.array2string(
                np.ravel(width), formatter={"all": "{:.3g}".format}, threshold=6
            )
            remedy = "Use a smaller width or a larger alpha."
            if self.kernel.scale_free and not alpha:  # then the width changes nothing
                remedy = "Use alpha > 0, or merge the samples that nearly coincide."
            raise InaccurateSystemError(
                f"The system is too ill-conditioned to solve accurately with the "
                f"{self.kernel.name} kernel, width {shown.strip('[]')} and alpha {alpha:g}: "
                f"neighbouring units are nearly identical. {remedy}"
            )
