"""Fit the generalized network, and predict, on Dask arrays (Chapter 17). Needs the `dask` extra.

Each chunk of rows goes through the same `TallMatrix` as an array in memory does, and only small
square matrices come back. The work runs on the active `dask.distributed.Client`, or on threads if
there is none. Every task can be repeated, so a cluster survives the loss of a worker.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from operator import add
from typing import Any, TypeVar

import dask
import dask.array as da
import numpy as np
from sklearn.utils.validation import check_is_fitted

from rbflab.arrays import Array, Indices, as_finite, as_integer, check_cells, check_columns
from rbflab.estimators.base import all_or_nothing, labelled_data, training_data
from rbflab.estimators.generalized import RBFClassifier, RBFRegressor
from rbflab.scale.tall import Columns, TallMatrix, stacked_triangle

__all__ = ["fit", "predict"]

SAMPLE_ENTRIES = 20_000_000  # 160 MB
LEAST_SAMPLE = 20_000

Model = TypeVar("Model", RBFRegressor, RBFClassifier)


@all_or_nothing
def fit(estimator: Model, X: Any, y: Any, sample_size: int | None = None) -> Model:
    """Fit an `RBFRegressor` or `RBFClassifier` to Dask arrays `X` (N, d) and `y`, and return it.

    The centres, width and alpha are chosen in this process, from at most `sample_size` random
    rows: by default as many as make 20 million numbers. The weights are then solved for on all the
    rows, by the workers. The result equals `estimator.fit` if the sample holds every row, or if
    the centres, width and alpha are given. A classifier's logistic output layer, which it gets if
    alpha is tuned, is fitted to the sample alone.

    `X` and `y` are read several times. Call their `persist` first if they are slow to compute.

    >>> import dask.array as da
    >>> from rbflab import RBFRegressor
    >>> from rbflab.distributed import fit
    >>> X = da.linspace(0, 1, 10_000, chunks=2_500)[:, None]
    >>> model = RBFRegressor([[0], [0.5], [1]], width=1, alpha=0)
    >>> fit(model, X, X[:, 0] ** 2).predict([[0.5]]).round(2)
    array([0.25])
    """
    if not isinstance(estimator, RBFRegressor | RBFClassifier) or estimator.solver != "direct":
        raise ValueError("fit takes an RBFRegressor or an RBFClassifier, with solver='direct'.")
    X, y = _in_row_chunks(X, "X", (2,)), _in_row_chunks(y, "y", (1, 2))
    if len(X) != len(y):
        raise ValueError(f"X has {len(X):,} rows, but y has {len(y):,}.")
    y = y.rechunk({0: X.chunks[0]})
    if sample_size is None:
        choices = estimator.centers, estimator.width, estimator.alpha
        chooses = estimator.kernel == "auto" or any(isinstance(each, str) for each in choices)
        sample_size = max(LEAST_SAMPLE, SAMPLE_ENTRIES // X.shape[1] if chooses else 0)
    rows = _sample(X, as_integer(sample_size, "sample_size", LEAST_SAMPLE))

    if isinstance(estimator, RBFClassifier):
        rows = np.union1d(rows, da.unique(y, return_index=True)[1].compute())  # every class
        samples, classes, targets = labelled_data(estimator, *dask.compute(X[rows], y[rows]))
        one_hot = y.reshape(-1, 1) == classes
        estimator._fit_labelled(samples, classes, targets, partial(_ChunkedMatrix, X, one_hot))
    else:
        _check_finite(y, "y")
        samples, targets = training_data(estimator, *dask.compute(X[rows], y[rows]))
        estimator._train(samples, targets, partial(_ChunkedMatrix, X, y.reshape(len(y), -1)))
    return estimator


def predict(estimator: Any, X: Any) -> da.Array:
    """Return any fitted estimator's predictions as a lazy Dask array, chunked by rows like `X`.

    They come from the estimator as it is now, whatever is done to it before they are computed.

    >>> import dask.array as da
    >>> from rbflab import GRNN
    >>> from rbflab.distributed import predict
    >>> model = GRNN(width=1.0).fit([[0], [1]], [10, 20])
    >>> predict(model, da.from_array([[0.5], [100]], chunks=1)).compute()
    array([15., 20.])
    """
    check_is_fitted(estimator)
    check_columns(X, getattr(estimator, "feature_names_in_", None))
    X = _in_row_chunks(X, "X", (2,))
    example = estimator.predict(np.zeros((1, X.shape[1])))  # also checks the number of features
    model = dask.delayed(deepcopy(estimator), traverse=False)  # sent once, not with every chunk
    chunks = [
        da.from_delayed(model.predict(chunk), (n_rows, *example.shape[1:]), example.dtype)
        for chunk, n_rows in zip(X.to_delayed().ravel(), X.chunks[0], strict=True)
    ]
    return da.concatenate(chunks)


class _ChunkedMatrix(TallMatrix):
    """[T G Y - offset] for Dask arrays: each chunk is reduced where it lies."""

    def __init__(
        self, X: Any, Y: Any, columns: Columns, offset: Array, outputs: Any = slice(None)
    ) -> None:
        Y = Y[:, outputs]
        super().__init__(columns, X, Y)
        shared = dask.delayed(columns, traverse=False)
        chunks = zip(X.to_delayed().ravel(), Y.to_delayed().ravel(), strict=True)
        self._chunks = [dask.delayed(_matrix_of_chunk)(shared, x, y, offset) for x, y in chunks]

    def inner_products(self, combination: Array | None = None) -> Array:
        return _merged([chunk.inner_products(combination) for chunk in self._chunks], add)

    def triangle(self) -> Array:
        return _merged([chunk.triangle() for chunk in self._chunks], stacked_triangle)


def _matrix_of_chunk(columns: Columns, X: Array, Y: Array, offset: Array) -> TallMatrix:
    return TallMatrix(columns, as_finite(X, "X"), as_finite(Y, "y") - offset)


def _merged(parts: list[Any], merge: Callable[[Array, Array], Array]) -> Array:
    """Merge in pairs, then pairs of pairs, so that no worker holds many parts at once."""
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [dask.delayed(merge)(*pair) for pair in pairs] + parts[len(parts) // 2 * 2 :]
    return parts[0].compute()


def _in_row_chunks(values: Any, name: str, dimensions: tuple[int, ...]) -> Any:
    """Return a Dask array whose chunks are whole rows, none of them empty."""
    if hasattr(values, "to_dask_array"):
        raise ValueError(f"{name} is a Dask table or column; pass {name}.to_dask_array().")
    known = np.empty(0, values.dtype) if isinstance(values, da.Array) else values
    check_cells(known, name, labels=name == "y")
    array = da.asarray(values)
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    if array.ndim not in dimensions or not array.size:
        raise ValueError(f"{name} must have one sample per row, but its shape is {array.shape}.")
    array = array.map_blocks(_checked_chunk, name, meta=np.empty((0,) * array.ndim, array.dtype))
    return array.rechunk((tuple(n for n in array.chunks[0] if n), *array.shape[1:]))


def _checked_chunk(chunk: Any, name: str) -> Any:
    check_cells(chunk, name)  # a mask shows only when its chunk is computed
    return np.asarray(chunk)


def _check_finite(values: Any, name: str) -> None:
    if values.dtype.kind == "f":
        bad = ~da.isfinite(values).reshape(len(values), -1).all(axis=1)
        found, row = dask.compute(bad.any(), bad.argmax())
        if found:
            raise ValueError(f"{name} contains NaN or infinity in row {row}.")


def _sample(X: Any, size: int) -> Indices:
    """Return random rows, and each feature's extremes: a feature that varies must be seen to."""
    _check_finite(X, "X")
    if len(X) <= size:
        return np.arange(len(X))
    extremes = dask.compute(X.argmin(axis=0), X.argmax(axis=0))
    return np.union1d(np.random.default_rng(0).choice(len(X), size, replace=False), extremes)
