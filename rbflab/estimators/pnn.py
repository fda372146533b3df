"""The probabilistic neural network (Chapter 14)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from rbflab.arrays import Array, as_positive
from rbflab.estimators.base import all_or_nothing, labelled_data, query_data
from rbflab.estimators.grnn import ParzenNetwork
from rbflab.learning.grnn import most_probable


class PNN(ClassifierMixin, ParzenNetwork):
    """Bayes' rule, with a Parzen estimate of each class's density.

    With the classes' own frequencies as priors, the posterior is a `GRNN` on one-hot targets.
    Other priors multiply each class's share by prior / frequency.

    Parameters
    ----------
    width : number, one per feature, "auto" or "shared"
        In the data's units. It is tuned as in `GRNN`, but on the leave-one-out log loss, with the
        frequencies as priors. That loss takes each label to be (N + 1/K) / (N + 1) certain, or
        separable samples would drive the width to zero, and adds 1 / (K (N + 1))² to the
        probability of each wrong class.
    priors : array or None
        A positive number for each class in sorted order, adding up to 1. By default the
        frequencies.
    max_iter : int
        The limit on the steps of the search for a width.

    Attributes
    ----------
    classes_, priors_
        The classes in sorted order, and the priors used.
    width_, loo_error_, history_, stop_reason_, n_iter_
        As in `GRNN`, for the log loss.

    Examples
    --------
    >>> from rbflab import PNN
    >>> model = PNN(width=1.0).fit([[0], [1]], ["A", "B"])
    >>> model.predict_proba([[0.6]]).round(6)
    array([[0.475021, 0.524979]])
    """

    def __init__(
        self,
        width: ArrayLike | str = "auto",
        priors: ArrayLike | None = None,
        *,
        max_iter: int = 200,
    ) -> None:
        self.width = width
        self.priors = priors
        self.max_iter = max_iter

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store samples `X`, shape (N, d), and labels `y`, shape (N,); choose the width."""
        samples, classes, targets = labelled_data(self, X, y)
        frequencies = targets.mean(axis=0)
        priors = frequencies if self.priors is None else as_positive(self.priors, "priors").copy()
        if priors.shape != classes.shape or not np.isclose(priors.sum(), 1):
            raise ValueError(
                f"priors must be {len(classes)} numbers that add up to 1, one for each of the "
                f"classes {classes.tolist()}, not {priors.tolist()}."
            )
        self._store(samples, targets, "log")
        self.classes_, self.priors_, self._reweighting = classes, priors, priors / frequencies
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the posterior probabilities, (N, K), in the order of `classes_`."""
        queries = query_data(self, X)
        shares = self._mean(queries) * self._reweighting
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable class; of equally probable ones, the first."""
        probabilities = self.predict_proba(X)
        return self.classes_[most_probable(probabilities)]
