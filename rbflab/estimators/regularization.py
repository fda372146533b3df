"""The regularization network: a unit on every sample (Chapters 4 and 5)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from rbflab.arrays import Array, as_integer, frozen
from rbflab.estimators.base import NetworkRegressor, all_or_nothing, query_data, training_data
from rbflab.kernels import KernelLike
from rbflab.learning.exact import loo_residuals
from rbflab.learning.problem import InaccurateSystemError, Problem
from rbflab.learning.uncertainty import ErrorBars
from rbflab.tuning.outputs import Layer, in_order, side_by_side
from rbflab.tuning.regularization import KERNELS, fit_groups


class UnavailableError(ValueError, AttributeError):
    """Also an AttributeError, so that Jupyter can still list the model's other attributes."""


class _OnDemand:
    """Results that cost as much as the fit, kept once asked for. A pickle leaves them out."""

    loo_residuals: Array | None = None
    error_bars: list[ErrorBars] | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        return _OnDemand, ()


class RegularizationNetwork(NetworkRegressor):
    """Interpolate or smooth with a unit on every sample, by solving (G + alpha I) w + tail = y.

    Time grows as N³ and memory as N²; more than 15,000 distinct samples are refused.

    Parameters
    ----------
    kernel : str, function or None
        A name from `KERNELS`, or a function of s. `"auto"` chooses between `"gaussian"`,
        `"matern52"`, `"matern32"` and, if width and alpha are tuned too, `"linear"`. None is
        `"auto"`, or `"gaussian"` if the width is numeric.
    width : number, one per feature, "auto" or "shared"
        In the data's units. `"shared"` tunes one for all features. `"auto"` tunes one in standard
        deviations, or one per feature if that is clearly better. Both go by marginal likelihood,
        on at most 1,000 of the samples.
    alpha : number or "auto"
        The penalty on roughness. 0 interpolates. If the width is `"auto"` too, up to three layers
        of different widths may be summed, and outputs of unlike roughness get layers of their own.
    degree : int or None
        Of the polynomial tail: -1 for none, 0 for a bias. By default a bias, or the least that
        the kernel needs.
    max_iter : int
        The limit on the steps of the search for a width.

    Attributes
    ----------
    network_ : `Network`
        Each of its layers has a centre on each distinct sample.
    layers_ : list
        The `n_centers`, `width`, `alpha` and `outputs` of each layer, the strongest first.
    width_, alpha_
        Those of the first layer, which is often the only one.
    kernel_, n_iter_
        The kernel used, and the steps of the search.
    loo_residuals_, loo_error_
        The leave-one-out residuals, prediction minus target, and their mean square, in closed
        form. Repeats leave together, and so do near copies if alpha was tuned. NaN if the rest
        cannot determine the tail.

    Examples
    --------
    >>> from rbflab import RegularizationNetwork
    >>> model = RegularizationNetwork("thin_plate", alpha=0)
    >>> model.fit([[0], [1], [2]], [0, 1, 0]).predict([[0.5], [1]]).round(6)
    array([0.608459, 1.      ])
    """

    def __init__(
        self,
        kernel: KernelLike | None = None,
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
        kernels = self._kernels()
        problem = Problem(frozen(samples), frozen(targets), kernels[0], self.degree)
        max_iter = as_integer(self.max_iter, "max_iter", 1)
        self._groups = groups = fit_groups(problem, kernels, self.width, self.alpha, max_iter)
        self.network_ = side_by_side(
            [each.network for each in groups], [each.outputs for each in groups]
        )
        self.layers_ = [
            Layer(len(problem.sites[0]), frozen(width)[()], float(alpha), each.outputs)
            for each in groups
            for width, alpha in zip(each.tuned.widths, each.tuned.alphas, strict=True)
        ]
        self.width_, self.alpha_ = self.layers_[0].width, self.layers_[0].alpha
        self.kernel_ = self.network_.kernel.name
        self.n_iter_ = max(1, *(each.tuned.n_iter for each in groups))
        self._on_demand = _OnDemand()
        return self

    def _kernels(self) -> tuple[KernelLike, ...]:
        """Return the kernels to choose from."""
        tune_width = isinstance(self.width, str)
        if self.kernel is None and not tune_width:
            return ("gaussian",)
        if self.kernel is not None and self.kernel != "auto":
            return (self.kernel,)
        # The linear kernel needs a bias, and would read a given width or alpha differently.
        return (
            KERNELS if tune_width and self.alpha == "auto" and self.degree != -1 else KERNELS[:-1]
        )

    def _by_output(self, parts: list[Array]) -> Array:
        columns = [part.reshape(len(part), -1) for part in parts]
        joined = in_order(columns, [each.outputs for each in self._groups])
        return joined.reshape(-1, *self.network_.weights.shape[1:])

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
            self._on_demand.error_bars = [
                ErrorBars(each.problem, each.tuned.width, each.tuned.alpha, each.tuned.further)
                for each in self._groups
            ]
        return outputs, self._by_output([bars(queries) for bars in self._on_demand.error_bars])

    @property
    def loo_residuals_(self) -> Array:
        """Prediction minus target for each sample, had the fit left it out; shaped like `y`."""
        check_is_fitted(self)
        if self._on_demand.loo_residuals is None:
            try:
                residuals = self._by_output(
                    [
                        loo_residuals(
                            each.problem, each.tuned.width, each.tuned.alpha, each.tuned.further
                        )
                        for each in self._groups
                    ]
                )
            except InaccurateSystemError as error:
                raise UnavailableError(str(error)) from None
            self._on_demand.loo_residuals = frozen(residuals)
        return self._on_demand.loo_residuals

    @property
    def loo_error_(self) -> float:
        """The mean of the squared leave-one-out residuals."""
        return float(np.mean(self.loo_residuals_**2))
