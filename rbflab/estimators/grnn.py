"""The general regression neural network (Chapter 12)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from rbflab.arrays import Array, as_integer, frozen
from rbflab.estimators.base import all_or_nothing, query_data, training_data
from rbflab.learning.grnn import WeightedMean, check_criterion
from rbflab.learning.problem import Problem
from rbflab.tuning.grnn import LeaveOneOut
from rbflab.tuning.samples import Samples
from rbflab.tuning.search import is_tuned


class ParzenNetwork(BaseEstimator):
    """What the GRNN and the PNN share: store the samples, and choose a width."""

    width: ArrayLike | str
    max_iter: int

    def _store(self, X: Array, y: Array, criterion: str) -> None:
        problem = Problem(frozen(X), frozen(y))
        max_iter = as_integer(self.max_iter, "max_iter", 1)
        width, n_iter, reason, widths, errors = self.width, 0, "solved", [], []
        self._held_out_error = 0.0
        if is_tuned(self.width, "width"):
            samples = Samples(problem)
            search = LeaveOneOut(samples, criterion, samples.measurements(tame=True))
            width, n_iter, reason = search.search(self.width == "shared", max_iter)
            widths, errors, self._held_out_error = (
                search.widths,
                search.errors,
                search.held_out_error,
            )
        self._mean = WeightedMean(problem.X, problem.y.reshape(problem.Y.shape), width)
        self._problem, self._criterion = problem, criterion
        self.width_ = frozen(self._mean.width)[()]
        self.n_iter_, self.stop_reason_ = max(n_iter, 1), reason
        self.history_ = {"width": np.array(widths), "loo_error": np.array(errors)}

    @property
    def loo_error_(self) -> float:
        """The leave-one-out error at `width_`; NaN for a single input."""
        check_is_fitted(self)
        samples = Samples(self._problem)
        error = LeaveOneOut(samples, self._criterion, samples.measurements())
        error(self.width_)
        return max(error.errors[0], self._held_out_error)


class GRNN(MultiOutputMixin, RegressorMixin, ParzenNetwork):
    """Predict a mean of the training targets, weighted by a Gaussian of the distance.

    Far from the data the answer is the nearest sample's target.

    Parameters
    ----------
    width : number, one per feature, "auto" or "shared"
        In the data's units. `"shared"` is the one width of least leave-one-out error. `"auto"` is
        the same in standard deviations, or one per feature if held-out samples prefer that.
    criterion : "squared" or "absolute"
        The leave-one-out error. The search ignores wild targets, and copied rows if they are over
        3% of all. Past 4,096 samples, only a random subset is left out in turn.
    max_iter : int
        The limit on the steps of golden-section search, and on those of L-BFGS.

    Attributes
    ----------
    width_, n_iter_
        The values used.
    loo_error_ : float
        The leave-one-out error at `width_`; NaN for a single input. With a tuned width per
        feature, it is no less than the error of rows that had no say in those widths.
    history_ : dict of arrays
        The `"width"` and the `"loo_error"` of each common width tried, and last of `width_`.
    stop_reason_ : str
        `"converged"`, `"max_iter"`, or `"solved"` if the width was given.

    Examples
    --------
    >>> from rbflab import GRNN
    >>> GRNN(width=1.0).fit([[0], [1]], [10, 20]).predict([[0.5], [100]])
    array([15., 20.])
    """

    def __init__(
        self, width: ArrayLike | str = "auto", criterion: str = "squared", *, max_iter: int = 200
    ) -> None:
        self.width = width
        self.criterion = criterion
        self.max_iter = max_iter

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store samples `X`, shape (N, d), and targets `y`, (N,) or (N, K); choose the width."""
        self._store(*training_data(self, X, y), check_criterion(self.criterion))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the outputs at the rows of `X`, shape (N,) or (N, K) as `y` was."""
        queries = query_data(self, X)
        return self._mean(queries).reshape(-1, *self._problem.y.shape[1:])

    def gradient(self, X: ArrayLike) -> Array:
        """Return the slope of each output by each feature, shape (N, d) or (N, K, d)."""
        queries = query_data(self, X)
        gradients = self._mean.gradient(queries)
        return gradients if self._problem.y.ndim == 2 else gradients[:, 0]
