"""Turn what a caller passes into float64 arrays, or say what is wrong with it."""

from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Seed = int | np.random.Generator | np.random.RandomState | None
MAX_ENTRIES = 10**9  # in any one matrix: 8 GB
CONVERT_TIMES = (
    "Drop any NaT, and convert the rest to numbers in a unit of your choice, such as "
    "(dates - start) / np.timedelta64(1, 'D'), or to text if they are class labels."
)


def as_finite(values: ArrayLike, name: str) -> Array:
    """Return `values` as a non-empty float64 array of finite real numbers."""
    if type(values) is not np.ndarray or values.dtype != np.float64:
        check_cells(values, name)
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex numbers")
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}).")
    # The extremes show any NaN or infinity, and need no second array as large as the first.
    if not np.isfinite(array if array.size < 10_000 else [array.min(), array.max()]).all():
        position = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]
        kind = "NaN" if np.isnan(np.atleast_1d(array)[tuple(position)]) else "infinity"
        where = f" in row {position[0]}" if array.ndim else ""
        where += f", column {position[1]}" if array.ndim == 2 else ""
        raise ValueError(f"{name} contains {kind}{where}; every value must be finite.")
    return array


def check_cells(values: Any, name: str, labels: bool = False) -> None:
    """Refuse what conversion to float64 would hide: masks, times, and a bad cell's column name.

    With `labels`, a table may hold text.
    """
    if any(map(np.ma.is_masked, values if isinstance(values, list | tuple) else [values])):
        raise ValueError(f"{name} has masked entries; drop or fill them.")
    columns = {column: np.asarray(values[column]) for column in getattr(values, "columns", [])}
    if not columns and _holds_times(values):
        raise ValueError(f"{name} holds dates or durations. {CONVERT_TIMES}")
    if times := [column for column, cells in columns.items() if _holds_times(cells)]:
        raise ValueError(
            f"In {name}, the columns {times} do not hold numbers but dates or durations. "
            + CONVERT_TIMES
        )
    if labels and hasattr(values, "isna") and len(gaps := np.argwhere(np.asarray(values.isna()))):
        raise ValueError(f"{name} contains NaN or no label in row {gaps[0, 0]}; drop or fill it.")
    faulty = [] if labels else [column for column in columns if not _is_finite(columns[column])]
    if faulty:
        row, cell = next(pair for pair in enumerate(columns[faulty[0]]) if not _is_finite(pair[1]))
        shown = repr(cell) if isinstance(cell, str) else str(cell).replace("nan", "NaN")
        raise ValueError(
            f"{name} contains {shown} in row {row}, column {faulty[0]!r}. The columns {faulty} do "
            "not hold numbers throughout: drop or fill the gaps, and convert text, by "
            "pandas.get_dummies, say."
        )


def _holds_times(values: Any) -> bool:
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind != "O":
        return kind in "mM"
    try:
        cells = np.asarray(values)
    except ValueError:  # ragged rows, which the conversion to numbers reports
        return False
    types = set(map(type, cells.flat)) if cells.dtype == object else {cells.dtype.type}
    # Python's dates and pandas' Timestamp, Period and NaT all have strftime.
    times = timedelta, np.datetime64, np.timedelta64
    return any(hasattr(each, "strftime") or issubclass(each, times) for each in types)


def _is_finite(cells: Any) -> bool:
    try:
        return bool(np.isfinite(np.asarray(np.real(cells), dtype=np.float64)).all())
    except (TypeError, ValueError):
        return False


def check_columns(X: Any, names: Any) -> None:
    """Refuse a table whose named columns are not `names`, in that order. None allows any."""
    columns = list(getattr(X, "columns", []))
    if names is not None and any(isinstance(c, str) for c in columns) and columns != list(names):
        raise ValueError(f"X must have the columns {list(names)}, in that order, not {columns}.")


def as_positive(values: ArrayLike, name: str) -> Array:
    """Return `values` as a float64 array of finite numbers above zero."""
    array = as_finite(values, name)
    if array.min() <= 0:
        raise ValueError(f"{name} must be positive, but {array.min():g} was given.")
    return array


def as_samples(values: ArrayLike, name: str = "X", n_features: int | None = None) -> Array:
    """Return samples as rows, shape (N, d). A 1-D array is N samples of one feature."""
    array = as_finite(values, name)
    if array.ndim > 2:
        raise ValueError(f"{name} must have one sample per row, but its shape is {array.shape}.")
    samples = array if array.ndim == 2 else array.reshape(-1, 1)
    if n_features is not None and samples.shape[1] != n_features:
        raise ValueError(
            f"{name} has {samples.shape[1]} feature(s) where {n_features} are expected. Samples "
            f"are rows, so its shape should be (samples, {n_features}), not {array.shape}."
        )
    return samples


def as_targets(values: ArrayLike, n_samples: int, name: str = "y") -> Array:
    """Return targets of shape (N,) for one output or (N, K) for several."""
    targets = np.atleast_1d(as_finite(values, name))
    if targets.ndim > 2 or len(targets) != n_samples:
        raise ValueError(
            f"{name} must have shape ({n_samples},) or ({n_samples}, outputs), not {targets.shape}."
        )
    return targets


def as_width(values: ArrayLike, centers: Array) -> Array:
    """Return one width (), or one per feature (d,), per centre (M, 1), or per both (M, d)."""
    width = as_positive(values, "width")
    n_centers, n_features = centers.shape
    if width.shape not in [(), (n_features,), (n_centers, 1), centers.shape]:
        raise ValueError(
            f"width must be a number, one per feature (shape ({n_features},)), one per centre "
            f"(shape ({n_centers}, 1)) or one per centre and feature, but its shape is "
            f"{width.shape}."
        )
    return width


def as_nonnegative(value: Any, name: str) -> float:
    """Return a finite number that is zero or more."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number, zero or more, not {value!r}.")
    return float(value)


def as_integer(value: Any, name: str, least: int) -> int:
    """Return a whole number that is `least` or more."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def check_size(n_rows: int, n_columns: int, what: str) -> None:
    """Refuse a matrix of more than `MAX_ENTRIES` entries before it is allocated."""
    if n_rows * n_columns > MAX_ENTRIES:
        raise ValueError(
            f"{what} would be {n_rows:,} x {n_columns:,}, or {8e-9 * n_rows * n_columns:,.0f} GB; "
            f"the limit is {MAX_ENTRIES:,} entries. Use fewer rows at a time, or fewer columns."
        )


def frozen(array: ArrayLike) -> Array:
    """Return a read-only copy, so that no model shares memory with its caller."""
    copy = np.array(array, dtype=np.float64)
    copy.flags.writeable = False
    return copy


def distinct_rows(X: Array) -> tuple[Indices, Indices]:
    """Group equal rows into sites, numbered in order of first appearance.

    Returns each site's first row and each row's site, so `X[first][site]` equals `X`.
    """
    if len(np.unique(X[:, 0])) == len(X):  # the usual case, and far quicker to sort
        return np.arange(len(X)), np.arange(len(X))
    _, first, site = np.unique(X, axis=0, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[site.ravel()]


def shuffled_sites(X: Array, seed: Seed = 0) -> Indices:
    """Return a row for each distinct input, in a random order that ignores the rows' own."""
    first, _ = distinct_rows(X)
    order = np.argsort(X[first, 0])
    if not np.diff(X[first[order], 0]).all():  # ties: the other features must decide
        order = np.lexsort(X[first].T[::-1])
    return first[np.random.default_rng(seed).permutation(order)]


def site_means(values: Array, site: Indices) -> Array:
    """Average the rows of `values`, shape (N, K), that belong to the same site."""
    counts = np.bincount(site)
    return np.column_stack([np.bincount(site, column) / counts for column in values.T])


def column_scales(values: Array) -> Array:
    """Return each column's standard deviation, and 1 for a column constant up to rounding."""
    deviation = (values - values[0]).std(axis=0)
    return np.where(deviation > 1e-15 * np.abs(values[0]), deviation, 1.0)
