"""One problem of the battery."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Case:
    """Training rows, test rows, and for generated data the test rows' noise-free targets."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    truth: np.ndarray | None = None
    labels: bool = False


def split(X, y, labels=False, n_train=None, seed=0):
    """Hold out a random quarter of the complete rows, or all but `n_train` of them."""
    X, y = np.asarray(X, dtype=float).reshape(len(X), -1), np.asarray(y, None if labels else float)
    complete = np.isfinite(X).all(axis=1)
    if not labels:
        complete &= np.isfinite(y.reshape(len(y), -1)).all(axis=1)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(complete))
    train, test = np.split(rows, [n_train or 3 * len(rows) // 4])
    if labels:  # nobody can predict a class that they have not seen
        test = test[np.isin(y[test], y[train])]
    return Case(X[train], y[train], X[test[:3000]], y[test[:3000]], labels=labels)
