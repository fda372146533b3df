"""Read arguments as MATLAB would, and name the slips that it lets pass."""

import warnings
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import fcluster, single
from scipy.sparse import csr_array, issparse
from scipy.spatial import KDTree

from rbflab.arrays import Array, as_finite, distinct_rows
from rbflab.conversions import width_from_spread

COLUMNS = "As in MATLAB, samples are columns."
TOO_WIDE = 3.0  # times the extent of the data: every unit then answers over 0.92 to every sample
# Spreads to try, in extents. The widest smooth noisy data, because the solver drops most units.
LADDER = np.append(2.0 ** np.arange(-14, 2), [10, 100, 1000])
TRIAL_SAMPLES, HELD_OUT = 600, 150  # spreads are tried on at most so many, and judged on so many

Design = Callable[[Array, Array, float], Callable[[Array], Array]]  # (X, Y, width) to a model


def as_matrix(values: ArrayLike, name: str) -> Array:
    """Return a 2-D array. A number or a flat list is a row."""
    if isinstance(values, tuple) and values and isinstance(values[-1], Mapping):
        raise ValueError(
            f"{name} holds both results of mapminmax. Write Y, settings = mapminmax(X)."
        )
    matrix = np.atleast_2d(
        as_finite(csr_array(values).toarray() if issparse(values) else values, name)
    )
    if matrix.ndim > 2:
        raise ValueError(f"{name} must be a matrix, but its shape is {matrix.shape}.")
    return matrix


def as_scalar(value: ArrayLike, name: str) -> float:
    """Return one number, which may come as a 1x1 matrix."""
    array = as_finite(value, name)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, but its shape is {array.shape}.")
    return array.item()


def as_count(value: ArrayLike, name: str) -> float:
    """Return a whole number from 1 up, which MATLAB scripts write as a float, or infinity."""
    count = np.inf if np.array_equal(np.ravel(value), [np.inf]) else as_scalar(value, name)
    if count < 1 or count != np.floor(count):
        raise ValueError(f"{name} must be a whole number, 1 or more, not {count:g}.")
    return count


def size(matrix: Array) -> str:
    """Return a shape as MATLAB prints it."""
    return "{}x{}".format(*matrix.shape)


def training_set(P: ArrayLike, T: ArrayLike, spread: float) -> tuple[Array, Array, float]:
    """Return copies of the samples and targets as rows, and the width that matches `spread`."""
    P, T = as_matrix(P, "P"), as_matrix(T, "T")
    width = float(width_from_spread(as_scalar(spread, "spread")))
    shapes = f"P is {size(P)} and T is {size(T)}"
    if P.shape[1] != T.shape[1]:
        fixes = {"P": len(P) == T.shape[1], "T": len(T) == P.shape[1], "both": len(P) == len(T)}
        advice = "".join([f" Transpose {name}?" for name, fits in fixes.items() if fits][:1])
        counts = f"{P.shape[1]} sample(s) but {T.shape[1]} target(s)"
        raise ValueError(f"{shapes}: that is {counts}. {COLUMNS}{advice}")
    if len(P) == len(T) > P.shape[1]:
        count = "one sample" if P.shape[1] == 1 else f"{P.shape[1]} samples"
        message = f"{shapes}: this is {count} with {len(P)} features. {COLUMNS} Transpose both?"
        warnings.warn(message, stacklevel=3)
    return P.T.copy(), T.T.copy(), width


def check_spread(
    design: Design, X: Array, Y: Array, spread: float, narrowest: float, unsolved: bool = False
) -> None:
    """Warn, once, if the spread is under `narrowest` spacings, or too wide for the data.

    Distances only raise the suspicion. Held-out samples may clear it, and choose the advice.
    """
    sites, spread = X[distinct_rows(X)[0]], as_scalar(spread, "spread")
    if len(sites) < 2:
        return
    some = sites[:: 1 + len(sites) // 50]
    spacing = np.median(KDTree(sites, balanced_tree=False).query(some, k=2)[0][:, 1])
    extent = np.linalg.norm(np.ptp(sites, axis=0))
    if spread < narrowest * spacing:
        fault = "so small that the units do not reach between the samples"
    elif spread > TOO_WIDE * extent:
        fault = "so large that all the units look alike"
    elif unsolved:
        fault = "so large that rounding errors keep the network from its targets"
    else:
        return
    ladder = [float(f"{s:.2g}") for s in extent * LADDER if s > spacing / 4]
    given, *errors = _held_out_errors(design, X, Y, [spread, *ladder])
    # Of those about as good as the best, the narrowest has the most modest weights.
    error, best = next(
        (e, s) for e, s in zip(errors, ladder, strict=True) if e <= 1.1 * min(errors)
    )
    # The least of many errors flatters, so it must win by a margin, unless both are exact.
    variance = Y.var(axis=0).mean()
    beaten, useless = error < given / 2 + 1e-8 * variance, given > 0.9 * variance
    if best != spread and (beaten or useless):
        advice = f"Judging by held-out samples, try spread={best:g}."
        warnings.warn(f"spread={spread:g} is {fault}. {advice}", stacklevel=3)


def _held_out_errors(design: Design, X: Array, Y: Array, spreads: list[float]) -> Array:
    """Return each spread's MSE. Clusters leave whole, or near copies would favour a narrow one."""
    rows = np.random.default_rng(0).permutation(len(X))[:TRIAL_SAMPLES]
    X, Y = X[rows], Y[rows]
    reach = np.median(KDTree(X).query(X, k=[min(len(X), 11)])[0])  # to the tenth neighbour
    folds = fcluster(single(X), reach / 10, "distance") % 10
    squares, count = np.zeros(len(spreads)), 0
    for held in (folds == fold for fold in np.unique(folds)):
        if count < HELD_OUT and not held.all():
            count += held.sum()
            for i, width in enumerate(width_from_spread(spreads)):
                model = design(X[~held], Y[~held], width)
                squares[i] += np.sum((model(X[held]) - Y[held]) ** 2) / Y.shape[1]
    return squares / max(count, 1)
