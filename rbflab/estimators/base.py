"""What all the estimators share: reading input as scikit-learn does, fitting and predicting."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, is_regressor
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rbflab.arrays import Array, as_finite, check_cells, check_size
from rbflab.network import Network

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """Make `fit` work on a draft, so that an error or Ctrl-C leaves the estimator as it was.

    The draft is a shallow copy: `fit` must assign its results, and not change old ones in place.
    """

    @wraps(fit)
    def fit_a_draft(estimator: Any, *arguments: Any, **options: Any) -> Any:
        draft = copy(estimator)
        draft.__dict__ = {k: v for k, v in vars(estimator).items() if not k.endswith("_")}
        fit(draft, *arguments, **options)
        if hasattr(draft, "network_") and hasattr(draft, "feature_names_in_"):
            draft.network_ = draft.network_.with_feature_names(draft.feature_names_in_)
        estimator.__dict__ = draft.__dict__  # one step, which no interrupt can split
        return estimator

    return cast(Fit, fit_a_draft)


def read(model: BaseEstimator, X: Any, *y: Any, **options: Any) -> Any:
    """Call scikit-learn's `validate_data`, after refusing what that would misread."""
    check_cells(X, "X")
    for targets in y:
        check_cells(targets, "y", labels=not is_regressor(model))
    return validate_data(model, X, *y, **options)


def _is_plain(values: Any, *dimensions: int) -> bool:
    """Say whether `read` has nothing to do. It takes longer than a small fit or prediction."""
    is_array = type(values) is np.ndarray and values.dtype == np.float64
    return is_array and values.size > 0 and values.ndim in dimensions


def training_data(model: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Check numeric training data, and record the features' number and names in `model`."""
    if _is_plain(X, 2) and _is_plain(y, 1, 2) and np.shape(X)[0] == np.shape(y)[0]:
        vars(model).pop("feature_names_in_", None)
        samples, targets, model.n_features_in_ = X, y, np.shape(X)[1]
    else:
        samples, targets = read(
            model, X, y, dtype=np.float64, multi_output=True, ensure_all_finite=False
        )
    return as_finite(samples, "X"), as_finite(targets, "y")


def labelled_data(
    model: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Array, NDArray[Any], Array]:
    """Check labelled training data; return the samples, the classes and one-hot targets."""
    samples, labels = read(model, X, y, dtype=np.float64, ensure_all_finite=False)
    check_classification_targets(labels)
    return as_finite(samples, "X"), *one_hot(labels)


def query_data(model: BaseEstimator, X: ArrayLike) -> Array:
    """Check that `model` is fitted, and that `X` has the features it was fitted on."""
    unnamed = hasattr(model, "width_") and not hasattr(model, "feature_names_in_")
    if unnamed and _is_plain(X, 2) and np.shape(X)[1] == model.n_features_in_:
        return as_finite(X, "X")
    check_is_fitted(model)
    return as_finite(read(model, X, dtype=np.float64, reset=False, ensure_all_finite=False), "X")


def one_hot(labels: NDArray[Any]) -> tuple[NDArray[Any], Array]:
    """Return the sorted classes, and targets with a column for each: 1 in the sample's own."""
    classes, index = np.unique(labels, return_inverse=True)
    check_size(len(labels), len(classes), "The one-hot targets, with a column for each class,")
    return classes, (index[:, None] == np.arange(len(classes))).astype(np.float64)


class NetworkRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A regressor whose `fit` leaves a `Network` in `network_`."""

    network_: Network

    def predict(self, X: ArrayLike) -> Array:
        """Return the outputs at the rows of `X`, shape (N,) or (N, K) as `y` was."""
        queries = query_data(self, X)
        return self.network_.predict(queries)

    def gradient(self, X: ArrayLike) -> Array:
        """Return the slope of each output by each feature, shape (N, d) or (N, K, d)."""
        queries = query_data(self, X)
        return self.network_.gradient(queries)
