"""The generalized network, with fewer centres than samples, for regression and classification."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from rbflab.arrays import Array, Seed
from rbflab.estimators.base import (
    NetworkRegressor,
    all_or_nothing,
    labelled_data,
    query_data,
    training_data,
)
from rbflab.kernels import KernelLike
from rbflab.learning.calibration import fit_sharpness
from rbflab.learning.problem import Problem
from rbflab.tuning.exact import ExactTuner
from rbflab.tuning.generalized import train
from rbflab.tuning.probabilities import with_logistic_layer
from rbflab.tuning.recipe import Recipe
from rbflab.tuning.regularization import KERNELS, pilots_by_kernel
from rbflab.tuning.samples import Samples


class _GeneralizedNetwork(BaseEstimator):
    def __init__(
        self,
        centers: ArrayLike | str = "ols",
        n_centers: int | str = "auto",
        kernel: KernelLike = "gaussian",
        width: ArrayLike | str = "auto",
        alpha: float | str = "auto",
        degree: int | None = None,
        goal: float | None = None,
        random_state: Seed = 0,
        *,
        penalty: str = "weights",
        tol: float | None = None,
        solver: str = "direct",
        learning_rate: float = 0.5,
        max_iter: int = 1_000,
    ) -> None:
        self.centers = centers
        self.n_centers = n_centers
        self.kernel = kernel
        self.width = width
        self.alpha = alpha
        self.degree = degree
        self.goal = goal
        self.random_state = random_state
        self.penalty = penalty
        self.tol = tol
        self.solver = solver
        self.learning_rate = learning_rate
        self.max_iter = max_iter

    def _train(self, X: Array, y: Array, all_rows: Any = None) -> Problem:
        recipe = Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
        kernel = self.kernel
        if isinstance(kernel, str) and kernel == "auto":
            width = "shared" if recipe.rule or np.ndim(self.width) == 2 else self.width
            tuner = ExactTuner(Samples(Problem(X, y, degree=self.degree)), width, "auto")
            kernel = pilots_by_kernel([tuner], KERNELS[:-1])[0][0]
        problem = Problem(X, y, kernel, self.degree)
        problem.all_rows = all_rows
        result, self.layers_ = train(problem, recipe, together=isinstance(self, ClassifierMixin))
        self.network_, self.n_centers_ = result.network, len(result.network.centers)
        self.width_, self.alpha_ = self.layers_[0].width, self.layers_[0].alpha
        self.history_, self.stop_reason_ = result.history, result.stop_reason
        self.kernel_, self.n_iter_ = problem.kernel.name, result.n_iter
        return problem

    @property
    def loo_error_(self) -> float:
        """The leave-one-out MSE that OLS recorded, with the chosen centres held fixed."""
        if "loo_error" not in self.history_:
            raise AttributeError("loo_error_ is recorded only by centers='ols'.")
        return float(self.history_["loo_error"][-1])


class RBFRegressor(NetworkRegressor, _GeneralizedNetwork):
    """A generalized RBF network: M centres, and output weights by penalised least squares.

    Parameters
    ----------
    centers : "ols", "random", "kmeans", "supervised" or array
        How the centres are placed.

        - `"ols"` chooses samples one at a time by orthogonal least squares (Chapter 10). Past 4,096
          samples it chooses from a random pool, and past 16,384 it scores on a random subset.
        - `"random"` draws distinct samples (Chapter 7) and `"kmeans"` clusters them (Chapter 8).
        - `"supervised"` moves centres and widths by L-BFGS, and stops on the error of a held-out
          fifth of the samples (Chapter 9).
        - An (M, d) array gives the centres themselves.
    n_centers : int or "auto"
        At most 10,000. With `"auto"`, OLS stops on leave-one-out error, at 1,000 centres at most;
        `"supervised"` takes as many as OLS; the others take 4 sqrt(N), at most 500, and more, up to
        1,000, where generalized cross-validation shows a gain.
    kernel : str or function
        A name from `KERNELS`, a function of s, or `"auto"` as in `RegularizationNetwork`.
    width : number, array, "auto", "shared", "dmax" or "neighbors"
        In the data's units. An array has one per feature (d,), or one per centre (M, 1).

        - `"auto"` tunes one per feature and `"shared"` one for all, by marginal likelihood.
        - `"dmax"` is d_max / sqrt(2M).
        - `"neighbors"` gives each centre the RMS distance to its two nearest.

        Supervised training keeps a numeric width and trains any other: one per feature (`"auto"`),
        one in all (`"shared"`, `"dmax"`) or one per centre (`"neighbors"`).
    alpha : number or "auto"
        The weight of the penalty. `"auto"` tunes it, or is 0 if training aims at a `goal` or `tol`.
    degree : int or None
        Of the unpenalised polynomial tail: -1 for none, 0 for a bias. By default a bias, or the
        least that the kernel needs.
    goal : number or None
        OLS, LMS and supervised training stop once the training MSE is at most this.
    random_state : int, NumPy generator or None
        The seed of every random choice.
    penalty : "weights" or "smoothness"
        `"weights"` is `w @ w`. `"smoothness"` is `w @ G0 @ w`; it needs a numeric alpha, and
        applies to the final solve for the weights.
    tol : number or None
        OLS stops once its error reduction ratios add up to more than 1 - tol.
    solver : "direct" or "lms"
        `"lms"` trains the weights of fixed centres one sample at a time (Chapter 7), from zero
        weights and a bias in the middle of the targets' range.
    learning_rate : number between 0 and 2
        Of LMS, relative to the largest squared length of the hidden layer's response.
    max_iter : int
        The limit on LMS epochs or supervised steps; otherwise on the search for a width.

    Attributes
    ----------
    network_ : `Network`
        With OLS its centres are in order of selection.
    n_centers_, kernel_, width_, alpha_, n_iter_
        The values used.
    history_ : dict of arrays
        An entry for each step, always of `"mse"`. OLS adds `"index"` (the sample),
        `"error_reduction"` and `"loo_error"`, also for the steps it tried and gave back.
        Supervised training adds `"held_out_mse"`. For it and for LMS, entry 0 is the start; a
        restart that helped is appended, so the error may jump there.
    stop_reason_ : str
        `"solved"` (nothing to iterate), `"goal"`, `"tol"`, `"n_centers"`, `"loo"`,
        `"held-out error"`, `"converged"`, `"max_iter"`, or `"no candidates"` (no further sample
        would add anything).
    loo_error_ : float
        For OLS only: the leave-one-out MSE, with the chosen centres held fixed.

    Examples
    --------
    >>> from rbflab import RBFRegressor
    >>> from rbflab.datasets import make_wave, wave
    >>> model = RBFRegressor().fit(*make_wave(200, noise=0.1))
    >>> print(model.predict([[0.1], [0.4]]).round(1), wave([0.1, 0.4]).round(1))
    [0.7 1. ] [0.7 1. ]
    >>> model.n_centers_ < 20
    True
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples `X`, shape (N, d), and targets `y`, shape (N,) or (N, K)."""
        self._train(*training_data(self, X, y))
        return self


class RBFClassifier(ClassifierMixin, _GeneralizedNetwork):
    """An `RBFRegressor` with an output for each class, trained on one-hot targets (Chapter 11).

    It has the same parameters and attributes, and `classes_`. Labels may be numbers, strings or
    booleans. `network_(X)` gives the raw outputs, a column for each class. `predict_proba` is
    the softmax of `sharpness_` times those, calibrated on leave-one-out outputs (Chapter 14).

    Examples
    --------
    >>> from rbflab import RBFClassifier
    >>> from rbflab.datasets import load_five_classes
    >>> X, y, X_test, y_test = load_five_classes()
    >>> model = RBFClassifier(width=0.3, goal=0.001).fit(X, y)
    >>> print(model.n_centers_, model.predict(X_test))
    4 [1 2 3 4 5]
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to samples `X`, shape (N, d), and labels `y`, shape (N,)."""
        self._fit_labelled(*labelled_data(self, X, y))
        return self

    def _fit_labelled(
        self, X: Array, classes: NDArray[Any], targets: Array, all_rows: Any = None
    ) -> None:
        problem = self._train(X, targets, all_rows)
        self.classes_ = classes
        if self.alpha == "auto" and self.alpha_ > 0:
            selected = isinstance(self.centers, str) and self.centers in ("ols", "supervised")
            self.network_, factor = with_logistic_layer(
                problem, self.network_, self.layers_, selected and np.ndim(self.width_) < 2
            )
            self.layers_ = [layer._replace(alpha=factor * layer.alpha) for layer in self.layers_]
            self.alpha_, self.sharpness_ = self.layers_[0].alpha, 1.0
            self.history_["mse"][-1] = np.mean((softmax(self.network_(X), axis=1) - targets) ** 2)
        else:
            rows = Samples(problem).measurements()[: max(3_000, 3 * self.n_centers_)]
            self.sharpness_ = fit_sharpness(problem.subset(rows), self.network_, self.alpha_)

    def decision_function(self, X: ArrayLike) -> Array:
        """Return each class's output, (N, K); for two classes, the second's less the first's."""
        queries = query_data(self, X)
        outputs = self.network_(queries)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the classes' probabilities, (N, K), in the order of `classes_`."""
        queries = query_data(self, X)
        return softmax(self.sharpness_ * self.network_(queries), axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the largest output."""
        queries = query_data(self, X)
        return self.classes_[self.network_(queries).argmax(axis=1)]
