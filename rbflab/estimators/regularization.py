"""The regularization network: a unit on every sample (Chapters 4 and 5)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from rbflab.arrays import Array, as_integer, distinct_rows, frozen
from rbflab.estimators.base import NetworkRegressor, all_or_nothing, query_data, training_data
from rbflab.kernels import KernelLike
from rbflab.learning.exact import MAX_SITES, check_site_count, loo_residuals
from rbflab.learning.kernel_choice import make_problem
from rbflab.learning.problem import InaccurateSystemError
from rbflab.learning.tuning import fit_exact_tuned
from rbflab.learning.uncertainty import ErrorBars


class UnavailableError(ValueError, AttributeError):
    """Also an AttributeError, so that Jupyter can still list the model's other attributes."""


class _OnDemand:
    """Results that cost as much as the fit, kept once asked for. A pickle leaves them out."""

    loo_residuals: Array | None = None
    error_bars: ErrorBars | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        return _OnDemand, ()


class RegularizationNetwork(NetworkRegressor):
    """Interpolate or smooth with a unit on every sample, by solving (G + alpha I) w + tail = y.

    Time grows as N³ and memory as N²; more than 15,000 distinct samples are refused.

    Parameters
    ----------
    kernel : str or function
        A name from `KERNELS`, or a function of s. `"auto"` chooses between `"gaussian"`,
        `"matern52"` and `"matern32"` by marginal likelihood.
    width : number, one per feature, "auto" or "shared"
        In the data's units. `"auto"` tunes one per feature and `"shared"` one for all, by marginal
        likelihood on at most 1,000 of the samples.
    alpha : number or "auto"
        The penalty on roughness. 0 interpolates.
    degree : int or None
        Of the polynomial tail: -1 for none, 0 for a bias. By default a bias, or the least that
        the kernel needs.
    max_iter : int
        The limit on the steps of the search for a width.

    Attributes
    ----------
    network_ : `Network`
        It has a centre on each distinct sample.
    kernel_, width_, alpha_, n_iter_
        The values used.
    loo_residuals_, loo_error_
        The leave-one-out residuals, prediction minus target, and their mean square, in closed
        form. Repeats and near copies leave together. NaN if the rest cannot determine the tail.

    Examples
    --------
    >>> from rbflab import RegularizationNetwork
    >>> model = RegularizationNetwork("thin_plate", alpha=0)
    >>> model.fit([[0], [1], [2]], [0, 1, 0]).predict([[0.5], [1]]).round(6)
    array([0.608459, 1.      ])
    """

    def __init__(
        self,
        kernel: KernelLike = "gaussian",
        width: ArrayLike | str = "auto",
        alpha: float | str = "auto",
        degree: int | None = None,
        *,
        max_iter: int = 200,
    ) -> None:
        self.kernel = kernel
        self.width = width
        self.alpha = alpha
        self.degree = degree
        self.max_iter = max_iter

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples `X`, shape (N, d), and targets `y`, shape (N,) or (N, K)."""
        samples, targets = training_data(self, X, y)
        if len(samples) > MAX_SITES:  # refuse before any time goes into choosing a kernel
            check_site_count(len(distinct_rows(samples)[0]))
        problem = make_problem(
            frozen(samples), frozen(targets), self.kernel, self.degree, self.width, self.alpha
        )
        max_iter = as_integer(self.max_iter, "max_iter", 1)
        self.network_, tuned = fit_exact_tuned(problem, self.width, self.alpha, max_iter)
        self.width_, self.alpha_ = self.network_.width, tuned.alpha
        self.n_iter_ = max(tuned.n_iter, 1)
        self.kernel_, self._problem = problem.kernel.name, problem
        self._on_demand = _OnDemand()
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the outputs at the rows of `X`, shape (N,) or (N, K) as `y` was.

        With `return_std`, also the standard deviation of their error against a new measurement,
        noise included. It assumes that the noise is equally large everywhere. The first such call
        costs another fit, and keeps its N x N factor.
        """
        queries = query_data(self, X)
        outputs = self.network_.predict(queries)
        if not return_std:
            return outputs
        if self._on_demand.error_bars is None:
            self._on_demand.error_bars = ErrorBars(self._problem, self.width_, self.alpha_)
        return outputs, self._on_demand.error_bars(queries).reshape(outputs.shape)

    @property
    def loo_residuals_(self) -> Array:
        """Prediction minus target for each sample, had the fit left it out; shaped like `y`."""
        check_is_fitted(self)
        if self._on_demand.loo_residuals is None:
            try:
                residuals = loo_residuals(self._problem, self.width_, self.alpha_)
            except InaccurateSystemError as error:
                raise UnavailableError(str(error)) from None
            self._on_demand.loo_residuals = frozen(residuals)
        return self._on_demand.loo_residuals

    @property
    def loo_error_(self) -> float:
        """The mean of the squared leave-one-out residuals."""
        return float(np.mean(self.loo_residuals_**2))
