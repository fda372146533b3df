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
        choices = {field.name: getattr(self, field.name) for field in fields(Recipe)[:-1]}
        recipe = Recipe(**choices, labels=isinstance(self, ClassifierMixin))
        kernel = self.kernel
        if isinstance(kernel, str) and kernel == "auto":
            width = "shared" if recipe.rule or np.ndim(self.width) == 2 else self.width
            tuner = ExactTuner(Samples(Problem(X, y, degree=self.degree)), width, "auto")
            kernel = pilots_by_kernel([tuner], KERNELS[:-1])[0][0]
        problem = Problem(X, y, kernel, self.degree)
        problem.all_rows = all_rows
        result, self.layers_ = train(problem, recipe)
        self.network_, self.n_centers_ = result.network, len(result.network.centers)
        self.width_, self.alpha_ = self.layers_[0].width, self.layers_[0].alpha
        self.history_, self.stop_reason_ = result.history, result.stop_reason
        self.kernel_, self.n_iter_ = problem.kernel.name, result.n_iter
        return problem

    @property
    def loo_error_(self) -> float:
        """The MSE on left-out samples that OLS recorded for its last step."""
        if "loo_error" not in self.history_:
            raise AttributeError("loo_error_ is recorded only by centers='ols'.")
        return float(self.history_["loo_error"][-1])


class RBFRegressor(NetworkRegressor, _GeneralizedNetwork):
    """A generalized RBF network: M centres, and output weights by penalised least squares.

    A parameter that the chosen method has no use for, such as `goal` with k-means, is refused.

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
        At most 10,000. With `"auto"`, a layer has at most 1,000. OLS stops on cross-validated
        error, or on leave-one-out error if width and alpha are given; `"supervised"` takes as many
        as OLS; the others take 4 sqrt(N), at most 500, and more where generalized cross-validation
        shows a gain. If width and alpha are `"auto"` too, finer layers on random samples are added
        while neighbours predict each other's residuals, up to 5,000 centres in all, and outputs
        of unlike roughness get layers of their own.
    kernel : str or function
        A name from `KERNELS`, a function of s, or `"auto"` for the most probable of `"gaussian"`,
        `"matern52"` and `"matern32"`.
    width : number, array, "auto", "shared", "dmax" or "neighbors"
        In the data's units. An array has one per feature (d,), or one per centre (M, 1).

        - `"shared"` tunes one for all features, by marginal likelihood. `"auto"` tunes one in
          standard deviations, or one per feature if that is clearly better.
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
    layers_ : list
        The `n_centers`, `width`, `alpha` and `outputs` of each layer.
    width_, alpha_
        Those of the first layer, which is often the only one.
    n_centers_, kernel_
        The number of centres in all, and the kernel used.
    history_ : dict of arrays
        An entry for each step that led to the first layer, always of `"mse"`. The last `"mse"` is
        that of the finished network on all the samples. OLS adds `"index"` (the sample),
        `"error_reduction"` and `"loo_error"`. Supervised training adds `"held_out_mse"`. For it
        and for LMS, entry 0 is the start; a restart that helped is appended, so the error may jump.
    n_iter_ : int
        The number of those steps; for fixed centres, the steps of the search for a width.
    stop_reason_ : str
        `"solved"` (nothing to iterate), `"goal"`, `"tol"`, `"n_centers"`, `"loo"`,
        `"held-out error"`, `"converged"`, `"max_iter"`, `"no candidates"` (no further sample
        would add anything), `"residuals"` (layers were added until no more helped or fitted), or
        `"goal missed"` (the smoothness penalty undid it).
    loo_error_ : float
        For OLS only: the first layer's MSE on left-out samples. Where cross-validation chose the
        size, each fold selected its own centres. Otherwise it is Chapter 10's leave-one-out error
        with the centres held fixed, which is optimistic, as they have seen every target.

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
    booleans. `network_(X)` gives a column for each class, and `predict_proba` is the softmax of
    `sharpness_` times those (Chapter 14).

    If alpha is tuned, the output layer is then refitted by logistic regression, with a
    cross-validated penalty. Its outputs are log odds, `sharpness_` is 1, and the last `"mse"` is
    that of the probabilities. On very large data it sees only some rows of the commonest classes.
    Otherwise the least-squares outputs stay, and `sharpness_` is fitted to leave-one-out outputs.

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
