"""The hidden layer alone, as a scikit-learn transformer."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from rbflab.arrays import Array, Seed
from rbflab.estimators.base import all_or_nothing, one_hot, query_data, read
from rbflab.hidden import HiddenLayer
from rbflab.kernels import KernelLike
from rbflab.learning.problem import Problem
from rbflab.tuning.fixed import unsupervised_layer
from rbflab.tuning.generalized import train
from rbflab.tuning.recipe import Recipe
from rbflab.tuning.search import USUAL_ALPHA

MOST_INTEGER_CLASSES = 20


class RBFFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Map samples to the responses of M radial units, for any model to build on.

    The parameters are those of `RBFRegressor`, except that the kernel cannot be `"auto"`.

    Only `"ols"` and `"supervised"` centres use `y`: as class labels if it holds text, booleans or
    at most 20 distinct integers, and otherwise as numbers. With the other centres, an `"auto"` or
    `"shared"` width is the typical distance between neighbouring centres, measured for `"auto"` in
    each feature's standard deviation.

    Attributes
    ----------
    centers_, width_
        The hidden layer.

    Examples
    --------
    >>> from rbflab import RBFFeatures
    >>> RBFFeatures(centers=[[0], [2]], width=1.0).fit_transform([[0], [1]]).round(3)
    array([[1.   , 0.135],
           [0.607, 0.607]])
    """

    def __init__(
        self,
        centers: ArrayLike | str = "kmeans",
        n_centers: int | str = "auto",
        kernel: KernelLike = "gaussian",
        width: ArrayLike | str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.centers = centers
        self.n_centers = n_centers
        self.kernel = kernel
        self.width = width
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Place the units among the samples `X`, shape (N, d)."""
        # The next model will have a penalty of its own, so choose units that work under one.
        recipe = Recipe(
            self.centers, self.n_centers, self.width, USUAL_ALPHA, random_state=self.random_state
        )
        if not recipe.uses_targets:
            centers, width = unsupervised_layer(read(self, X, dtype=np.float64), recipe)
        elif y is None:
            raise ValueError(f"centers={self.centers!r} chooses by the targets, so fit needs y.")
        else:
            samples, targets = read(self, X, y, dtype=np.float64, multi_output=True)
            kind = targets.dtype.kind
            few_integers = kind in "iu" and len(np.unique(targets)) <= MOST_INTEGER_CLASSES
            if targets.ndim == 1 and (kind in "bOSU" or few_integers):
                _, targets = one_hot(targets)
            network = train(Problem(samples, targets, self.kernel), recipe)[0].network
            centers, width = network.centers, network.width
        self._layer = HiddenLayer(centers, width, self.kernel)
        self.centers_, self.width_ = self._layer.centers, self._layer.width[()]
        self._n_features_out = len(self._layer)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the design matrix, shape (N, M)."""
        queries = query_data(self, X)
        return self._layer.matrix(queries)
