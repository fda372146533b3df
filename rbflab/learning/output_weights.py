"""Output weights for given centres, by penalised least squares (Chapter 6).

    minimise  ||G w + T b - y||² + alpha * penalty(w)

The penalty is ||w||² ("weights") or w'G0 w ("smoothness"), where G0 is the design matrix of the
centres themselves. Both routes below read G in row blocks and never hold all of it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.linalg import lapack

from rbflab.arrays import Array, as_nonnegative, distinct_rows, site_means
from rbflab.hidden import HiddenLayer, joined
from rbflab.learning.problem import Problem
from rbflab.learning.result import Result
from rbflab.network import Network
from rbflab.polynomials import tail_basis
from rbflab.scale.tall import TallMatrix

PENALTIES = ("weights", "smoothness")
MAX_CENTERS = 10_000
CHOLESKY_LIMIT = 1e13  # the largest condition number of G'G that refinement can make good
SETTLED = 1e-9  # rounding errors below this fraction of the residuals need no refinement
NEGLIGIBLE = 1e-13  # singular values below this fraction of ||G|| are rounding errors

Solution = tuple[Array, Array, float]  # w, b and the sum of the squared residuals


def fit_output_weights(
    problem: Problem,
    centers: ArrayLike,
    width: ArrayLike,
    alpha: float = 0.0,
    penalty: str = "weights",
) -> Network:
    """Return the best network on these centres; of several equally good, the least in ||w||.

    >>> xor = Problem([[0, 0], [0, 1], [1, 1], [1, 0]], [0, 1, 0, 1])
    >>> fit_output_weights(xor, centers=[[0, 1], [1, 0]], width=0.5**0.5).weights.round(6)
    array([2.50265, 2.50265])
    """
    return fit_layer(problem, problem.layer(centers, width), alpha, penalty).network


def fit_layer(problem: Problem, layer: HiddenLayer, alpha: float, penalty: str) -> Result:
    """The same for a hidden layer, with the training error in the result's history."""
    A = problem.tall_matrix(layer)
    w, b, squares = solve(A, as_nonnegative(alpha, "alpha"), penalty)
    network = problem.network(layer, w, problem.tail, b)
    if alpha == 0 and len(distinct_rows(layer.centers)[0]) >= len(problem.sites[0]):
        # With a unit for each sample and no penalty, missing a target is a failure to solve.
        first, site = problem.sites
        fitted = network(problem.X[first]).reshape(len(first), -1) - problem.offset
        problem.check_accuracy(fitted - site_means(problem.Y, site), network.width, 0.0)
    return Result(network, alpha, "solved", {"mse": np.array([squares / A.Y.size])})


def fit_layers(problem: Problem, layers: Sequence[HiddenLayer], alphas: ArrayLike) -> Result:
    """Solve for several layers at once, each with a positive penalty of its own on ||w||²."""
    layer, penalties = joined(layers), np.repeat(alphas, [len(each) for each in layers])
    A = problem.tall_matrix(layer)
    w, b, squares = by_cholesky(A, np.diag(penalties)) or by_svd(
        A, penalties.min(), np.diag(np.sqrt(penalties.min() / penalties))
    )
    network = problem.network(layer, w, problem.tail, b)
    return Result(network, penalties[0], "solved", {"mse": np.array([squares / A.Y.size])})


def check_center_count(count: int) -> None:
    """Refuse more centres than can be solved for."""
    if count > MAX_CENTERS:
        raise ValueError(f"{count:,} centres are too many; the limit is {MAX_CENTERS:,}.")


def solve(A: TallMatrix, alpha: float, penalty: str) -> Solution:
    """Take the fast route where it is safe."""
    layer = A.columns.layer
    if penalty not in PENALTIES:
        raise ValueError(f"penalty must be one of {PENALTIES}, not {penalty!r}.")
    check_center_count(len(layer))
    if penalty == "weights" or alpha == 0:
        return by_cholesky(A, alpha * np.eye(len(layer))) or by_svd(A, alpha)
    G0 = layer.matrix(layer.centers)
    B, all_allowed = _smoothness_root(layer, G0), layer.kernel.least_degree < 0
    return (by_cholesky(A, alpha * G0) if all_allowed else None) or by_svd(A, alpha, B)


def by_cholesky(A: TallMatrix, penalty: Array) -> Solution | None:
    """Solve the normal equations for w'penalty w, or return None if they are ill-conditioned.

    They square the condition number. Where the lost digits could show, they are won back by
    solving again for the residual, computed from G itself.
    """
    (t, g, y), products = A.columns.parts, A.inner_products()
    fit_by_tail = np.linalg.inv(products[t, t])  # T is orthogonal, or nearly
    TG = fit_by_tail @ products[t, g]
    normal = products[g, g] + penalty
    size = np.abs(normal).sum(axis=0).max()
    factor, failed = lapack.dpotrf(normal - products[g, t] @ TG, lower=1)  # the tail eliminated
    reciprocal_condition = 0 if failed else lapack.dpocon(factor, size, uplo="L")[0]
    if not reciprocal_condition > 1 / CHOLESKY_LIMIT or size < NEGLIGIBLE**2:
        return None

    z = np.eye(len(products))[:, y]  # A z is the residual Y - T b - G w
    for step in range(4):
        right = A.inner_products(z) if step else products[:, y]
        change, _ = lapack.dpotrs(factor, right[g] - TG.T @ right[t] + penalty @ z[g], lower=1)
        z[g] -= change
        z[t] -= fit_by_tail @ right[t] - TG @ change
        # What rounding in the normal equations may have done to the fitted values in this step.
        doubt = 1e-16 * np.sqrt(size / reciprocal_condition) * np.linalg.norm(change, axis=0)
        by_output = np.abs((z * (products @ z)).sum(axis=0))
        if (doubt**2 <= SETTLED**2 * by_output + 1e-28 * products[y, y].diagonal()).all():
            break
    squares = float(by_output.sum())
    if squares < 1e-8 * np.vdot(abs(z), abs(products) @ abs(z)):  # that sum has cancelled
        squares = max(0.0, float(np.vdot(z, A.inner_products(z))))
    return -z[g], -z[t], squares


def by_svd(A: TallMatrix, alpha: float, B: Array | None = None) -> Solution:
    """Solve by QR and then the SVD: slower, but safe at any condition number.

    With w = B v the penalty is ||v||². If G B, its tail removed, is U diag(s) V', then
    v = V diag(s / (s² + alpha)) U'y.
    """
    (t, g, y), R = A.columns.parts, A.triangle()
    hidden, targets = R[t.stop :, g], R[t.stop :, y]
    U, s, Vt = linalg.svd(hidden if B is None else hidden @ B, full_matrices=False)
    # Units that are all but silent on every sample are rounding errors too, hence the floor.
    kept = s > NEGLIGIBLE * max(float(np.linalg.norm(R[:, g])), NEGLIGIBLE)
    U, s, Vt = U[:, kept], s[kept, None], Vt[kept]
    v = Vt.T @ (s / (s**2 + alpha) * (U.T @ targets))
    w = v if B is None else B @ v
    b = np.linalg.solve(R[t, t], R[t, y] - R[t, g] @ w)
    return w, b, float(((targets - hidden @ w) ** 2).sum())


def _smoothness_root(layer: HiddenLayer, G0: Array) -> Array:
    """Return B such that w = B v gives w'G0 w = ||v||².

    For a kernel that needs a tail, w'G0 w is positive only where the weights are orthogonal to
    that tail at the centres, so only such weights are allowed.
    """
    if layer.width.ndim == 2:
        raise ValueError("The smoothness penalty needs one width for all centres.")
    T = tail_basis(layer.centers, layer.kernel.least_degree).at(layer.centers)
    allowed = linalg.qr(T)[0][:, T.shape[1] :]
    eigenvalues, vectors = np.linalg.eigh(allowed.T @ G0 @ allowed)
    rounding = 1e-16 * (np.abs(G0).sum(axis=0).max() or 1.0)
    if (eigenvalues < -1e6 * rounding).any():
        raise ValueError(
            f"The {layer.kernel.name} kernel is not positive definite on these centres, so it "
            "defines no smoothness penalty. Use penalty='weights'."
        )
    return allowed @ vectors / np.sqrt(np.maximum(eigenvalues, rounding))
