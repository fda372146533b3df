"""The toolbox's four ways to design a radial basis network."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.utils import Bunch

from rbflab.arrays import Array, as_nonnegative
from rbflab.hidden import design_matrix
from rbflab.learning.exact import MAX_SITES
from rbflab.learning.grnn import WeightedMean
from rbflab.learning.ols import ols_steps
from rbflab.matlab.inputs import as_count, as_scalar, check_spread, training_set
from rbflab.matlab.net import Net
from rbflab.network import Network

# In spacings. Under the first, a unit answers less than 0.01 half-way to its neighbour. A weighted
# mean survives that, but under the second MATLAB's own kernels begin to underflow.
NARROWEST_SUM, NARROWEST_MEAN = 0.19, 0.03
DEPENDENT = 1e-18  # MATLAB passes over no candidate, so go on until rounding decides the choice
MISSED = 1e-8  # an MSE above this fraction of the targets' variance is not an exact fit


def newrb(
    P: ArrayLike,
    T: ArrayLike,
    goal: float = 0.0,
    spread: float = 1.0,
    MN: float | None = None,
    DF: float = 25,
) -> Net:
    """Add neurons until the MSE is below `goal`, or there are `MN` (by default Q).

    Prints a line for every `DF` neurons; `DF=np.inf` is silent. The training record is `net.tr`,
    and `net, tr = newrb(...)` works too. Unlike MATLAB, this also stops when every remaining
    candidate depends on the chosen ones to within rounding.

    >>> from rbflab.matlab import newrb
    >>> net, tr = newrb([1, 2, 3, 4], [2.0, 4.1, 5.9, 5.0], goal=0.1)
    NEWRB, neurons = 0, MSE = 2.0925
    >>> tr.epoch
    array([0, 1, 2])
    """
    X, Y, width = training_set(P, T, spread)
    goal, every = as_nonnegative(as_scalar(goal, "goal"), "goal"), as_count(DF, "DF")
    most = len(X) if MN is None else min(as_count(MN, "MN"), len(X))
    G = _full_design(X, width)
    chosen: list[int] = []
    errors = [float(Y.var(axis=0).mean())]
    if every < np.inf:
        print(f"NEWRB, neurons = 0, MSE = {errors[0]:g}")
    for index, mse in _newrb_steps(G, Y, goal, most):
        chosen.append(index)
        errors.append(mse)
        if len(chosen) >= 2 and len(chosen) % every == 0:
            print(f"NEWRB, neurons = {len(chosen)}, MSE = {mse:g}")

    def design(X: Array, Y: Array, width: float) -> Network:
        G = _full_design(X, width)
        chosen = [index for index, _ in _newrb_steps(G, Y, goal, most)]
        return _basic_solution(X[chosen], width, G[:, chosen], Y)[0]

    ran_out = len(chosen) < min(most, len(np.unique(X, axis=0))) and errors[-1] >= goal
    check_spread(design, X, Y, spread, NARROWEST_SUM, ran_out and errors[-1] > MISSED * errors[0])
    record = Bunch(epoch=np.arange(len(errors)), perf=np.array(errors))
    return Net(_basic_solution(X[chosen], width, G[:, chosen], Y)[0], tr=record)


def _newrb_steps(G: Array, Y: Array, goal: float, most: float) -> Iterator[tuple[int, float]]:
    """Yield each choice of OLS with no bias, and the MSE of a refit that does have one.

    A column of ones rides along as an extra target. Its residual is all that a bias could add to
    the chosen units, so the refit is one projection.
    """

    def sum_of_squared_ratios(ratios: Array) -> Array:
        return np.linalg.norm(ratios[:, :-1], axis=1)  # the root has the same maximum

    targets = np.column_stack([Y, np.ones(len(Y))])
    steps = ols_steps(G, targets, tail=None, score=sum_of_squared_ratios, dependent=DEPENDENT)
    for count, step in enumerate(steps, start=1):
        residuals, ones = step.residuals[:, :-1], step.residuals[:, -1:]
        if (energy := (ones**2).sum()) > 1e-26 * len(Y):
            residuals = residuals - ones @ (ones.T @ residuals) / energy
        mse = float(np.mean(residuals**2))
        yield step.index, mse
        if count == most or (count >= 2 and mse < goal):
            return


def newrbe(P: ArrayLike, T: ArrayLike, spread: float = 1.0) -> Net:
    """Put a neuron on every sample, and meet every target.

    With the bias there is one unknown too many. As in MATLAB, one of them is set to zero.

    >>> from rbflab.matlab import newrbe
    >>> newrbe([1, 2, 3], [2.0, 4.1, 5.9])([1, 2, 3]).round(9)
    array([[2. , 4.1, 5.9]])
    """
    X, Y, width = training_set(P, T, spread)
    network, rank = _basic_solution(X, width, _full_design(X, width), Y)
    missed = np.mean((network(X) - Y) ** 2) > MISSED * Y.var(axis=0).mean() > 0
    unsolved = bool(missed) and rank < len(np.unique(X, axis=0))
    check_spread(_exact_design, X, Y, spread, NARROWEST_SUM, unsolved)
    return Net(network)


def newgrnn(P: ArrayLike, T: ArrayLike, spread: float = 1.0) -> Net:
    """Return a general regression network.

    Far from the data it answers with the nearest sample's target, where MATLAB answers 0.

    >>> from rbflab.matlab import newgrnn
    >>> newgrnn([1, 2, 3], [2.0, 4.1, 5.9])([1.5, 100]).round(4)
    array([[3.3667, 5.9   ]])
    """
    X, Y, width = training_set(P, T, spread)
    check_spread(WeightedMean, X, Y, spread, NARROWEST_MEAN)
    return Net(WeightedMean(X, Y, width))


def newpnn(P: ArrayLike, T: ArrayLike, spread: float = 0.1) -> Net:
    """Return a probabilistic network for one-hot targets, such as `ind2vec` makes.

    Far from the data it answers with the nearest sample's class, where MATLAB answers class 1.

    >>> from rbflab.matlab import newpnn
    >>> newpnn([1, 2, 3], [[1, 1, 0], [0, 0, 1]])([1.2, 2.9])
    array([[1., 0.],
           [0., 1.]])
    """
    X, Y, width = training_set(P, T, spread)
    if Y.shape[1] == 1 and (Y != 1).any():
        raise ValueError("T has one row, so every answer would be class 1. Pass ind2vec(classes).")
    check_spread(_competitive_design, X, Y, spread, NARROWEST_MEAN)
    return Net(WeightedMean(X, Y, width), competitive=True)


def _exact_design(X: Array, Y: Array, width: float) -> Network:
    return _basic_solution(X, width, _full_design(X, width), Y)[0]


def _competitive_design(X: Array, Y: Array, width: float) -> Callable[[Array], Array]:
    return lambda queries: Net(WeightedMean(X, Y, width), competitive=True)(queries.T).T


def _full_design(X: Array, width: float) -> Array:
    if len(X) > MAX_SITES:
        raise ValueError(
            f"Every one of {len(X):,} samples would be a candidate neuron; the limit is "
            f"{MAX_SITES:,}. Use rbflab.RBFRegressor, which needs no Q x Q matrix."
        )
    return design_matrix(X, X, width)


def _basic_solution(centers: Array, width: float, G: Array, Y: Array) -> tuple[Network, int]:
    """Solve [G 1] w = Y as MATLAB's slash does, and return the network and the rank.

    QR with column pivoting takes independent columns one by one, and the rest get weight zero.
    NumPy's `lstsq` would spread the weight over them all, which is a different curve.
    """
    A = np.column_stack([G, np.ones(len(G))])
    projected, R, order = linalg.qr_multiply(A, Y.T, pivoting=True, overwrite_a=True)
    pivots = np.abs(R.diagonal())
    rank = int((pivots > max(A.shape) * np.spacing(pivots[0])).sum())
    w = np.zeros((A.shape[1], Y.shape[1]))
    w[order[:rank]] = linalg.solve_triangular(R[:rank, :rank], projected.T[:rank])
    return Network(centers, width, w[:-1], w[-1]), rank
