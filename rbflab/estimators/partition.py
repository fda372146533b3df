"""Local networks on overlapping patches, for many scattered points (Chapter 17)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from rbflab.arrays import Array, as_integer, frozen
from rbflab.estimators.base import all_or_nothing, query_data, training_data
from rbflab.kernels import KernelLike
from rbflab.learning.problem import Problem
from rbflab.tuning.outputs import in_order, similar_outputs
from rbflab.tuning.partition import fit_partition, glimpse

MAX_SAMPLES, MAX_PATCH_SIZE, MAX_DEGREE = 10_000_000, 1_000, 5
PATCH_SIZES = {1: 16, 2: 32, 3: 56}


class PartitionOfUnity(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Interpolate or smooth up to ten million scattered points in 1 to 3 dimensions.

    Overlapping patches follow the density of the points. Each has a small regularization network,
    and their outputs are blended smoothly. Time and memory grow about in proportion to N.

    The patches cover the samples' bounding box, holes included, and a margin of 5% on each side. A
    query beyond that gets the value at the nearest point of the covered box.

    Parameters
    ----------
    kernel : str or function
        A name from `KERNELS`, or a function of s. `"auto"` is `"thin_plate"`, or `"cubic"` if that
        predicts held-out samples clearly better, as it does on smooth data. With a positive number
        for alpha it is always `"thin_plate"`. Kernels that decay, such as `"gaussian"`, bridge gaps
        in the data badly.
    width : number, one per feature, "auto" or "shared"
        In the data's units. It sets the shape of the patches as well. `"auto"` finds one per
        feature, whatever its unit, and `"shared"` is one for all, as suits map coordinates. With
        either word, a kernel other than `"linear"`, `"thin_plate"` or `"cubic"` is also scaled to
        each patch's size.
    alpha : "auto", number or None
        The penalty on roughness, as in `RegularizationNetwork`. `"auto"` smooths as much as the
        noise calls for, which on exact data is next to nothing. None interpolates, through the
        mean target where an input is repeated. So does 0, but it refuses two targets for one.
    degree : int or None
        Of each patch's polynomial tail, at most 5. By default a bias, or what the kernel needs.
    patch_size : int or None
        The number of nodes in a patch, from 8 to 1,000: by default 16, 32 or 56 in one, two or
        three dimensions. With that default and `alpha="auto"`, a node is the mean of several
        neighbouring samples if that predicts held-out samples better.

    Attributes
    ----------
    kernel_, width_, alpha_
        The values used. For a kernel that is scaled to each patch, `width_` gives only the
        proportions. Outputs of unlike roughness get patches of their own; these attributes are
        then those of the first output.
    supports_ : array
        The lower and upper corner of each patch, shape (patches, 2, d).

    Examples
    --------
    >>> from rbflab import PartitionOfUnity
    >>> from rbflab.datasets import make_franke
    >>> model = PartitionOfUnity().fit(*make_franke(20_000))
    >>> X, truth = make_franke(1_000, seed=1)
    >>> print(model.kernel_, abs(model.predict(X) - truth).max() < 1e-3)
    cubic True
    """

    def __init__(
        self,
        kernel: KernelLike = "auto",
        width: ArrayLike | str = "auto",
        alpha: float | str | None = "auto",
        degree: int | None = None,
        *,
        patch_size: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.width = width
        self.alpha = alpha
        self.degree = degree
        self.patch_size = patch_size

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples `X`, shape (N, d), and targets `y`, shape (N,) or (N, K)."""
        samples, targets = training_data(self, X, y)
        size = _checked_size(len(samples), samples.shape[1], self.patch_size)
        tune_kernel = isinstance(self.kernel, str) and self.kernel == "auto"
        problem = Problem(
            samples, targets, "thin_plate" if tune_kernel else self.kernel, self.degree
        )
        problem.check_degree()
        if problem.degree > MAX_DEGREE:
            raise ValueError(
                f"degree={self.degree} is too high for a patch; the limit is {MAX_DEGREE}."
            )
        self._groups, self._outputs = [np.arange(problem.Y.shape[1])], targets.shape[1:]
        if self.alpha == "auto" and len(self._groups[0]) > 1:
            self._groups = similar_outputs(glimpse(problem))
        settings = tune_kernel, self.width, self.alpha, size, self.patch_size is None
        self._blends = [fit_partition(problem.of_outputs(each), *settings) for each in self._groups]
        first = self._blends[0]
        self.kernel_, self.alpha_ = first.patches.kernel.name, first.patches.alpha
        self.width_ = frozen(first.width)[()]
        return self

    @property
    def supports_(self) -> Array:
        """The lower and upper corner of each patch's support, shape (patches, 2, d)."""
        blend, cover = self._blends[0], self._blends[0].cover
        corners = cover.middles[:, None] + cover.reaches[:, None] * [[-1], [1]]
        return blend.origin + blend.width * corners

    def predict(self, X: ArrayLike) -> Array:
        """Return the outputs at the rows of `X`, shape (N,) or (N, K) as `y` was."""
        queries = query_data(self, X)
        return in_order([blend(queries) for blend in self._blends], self._groups).reshape(
            -1, *self._outputs
        )

    def gradient(self, X: ArrayLike) -> Array:
        """Return the slope of each output by each feature, shape (N, d) or (N, K, d)."""
        queries = query_data(self, X)
        return in_order([blend.gradient(queries) for blend in self._blends], self._groups).reshape(
            len(queries), *self._outputs, -1
        )


def _checked_size(n_samples: int, n_features: int, size: Any) -> int:
    if n_features not in PATCH_SIZES:
        raise ValueError(
            f"PartitionOfUnity takes 1 to 3 features, but X has {n_features}: "
            "in more dimensions no patch is small. Use RBFRegressor."
        )
    if n_samples > MAX_SAMPLES:
        raise ValueError(f"{n_samples:,} samples are too many; the limit is {MAX_SAMPLES:,}.")
    size = PATCH_SIZES[n_features] if size is None else as_integer(size, "patch_size", 8)
    if size > MAX_PATCH_SIZE:
        raise ValueError(f"patch_size={size:,} is too large; the limit is {MAX_PATCH_SIZE:,}.")
    return size
