"""Train the centres and widths by L-BFGS, with the weights solved out (Chapter 9)."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from rbflab.arrays import Array, column_scales
from rbflab.blocks import one_blas_thread
from rbflab.hidden import HiddenLayer
from rbflab.learning.centers import random_centers
from rbflab.learning.chain_rule import layer_gradients
from rbflab.learning.lbfgs import descend
from rbflab.learning.ols import ols_steps
from rbflab.learning.problem import Problem
from rbflab.learning.ridge import least_alpha
from rbflab.network import Network

PATIENCE = 25  # steps in which the held-out error has not fallen by 1%
RELOCATION_POOL = 1_000


class ProjectedError:
    """The penalised error as a function of the hidden layer alone: the weights are solved out.

    At the best weights their own gradient is zero, so the gradient by the centres and widths is
    the same as with the weights held fixed. Outputs count in units of their spread.
    """

    def __init__(self, problem: Problem, alpha: float) -> None:
        self.problem, self.alpha = problem, alpha
        self._T = problem.tail.at(problem.X)
        self.importance = column_scales(problem.Y) ** -2.0 / problem.Y.size

    def __call__(self, layer: HiddenLayer) -> tuple[float, Array, Array, Network]:
        """Return the error, its gradients by the centres and ln(width), and the best network."""
        X, Y, T = self.problem.X, self.problem.Y, self._T
        G = layer.matrix(X)
        TG = T.T @ G
        # A penalty at the level of rounding keeps the solve safe when two units merge.
        alpha = self.alpha + least_alpha(G)
        normal = G.T @ G - TG.T @ TG + alpha * np.eye(len(layer))
        w = linalg.cho_solve(linalg.cho_factor(normal), G.T @ Y - TG.T @ (T.T @ Y))
        b = T.T @ Y - TG @ w
        residuals = G @ w + T @ b - Y
        error = ((residuals**2).sum(axis=0) + alpha * (w**2).sum(axis=0)) @ self.importance
        gradients = layer_gradients(layer, X, (2 * self.importance * residuals) @ w.T)
        return float(error), *gradients, self.problem.network(layer, w, self.problem.tail, b)


@dataclass(frozen=True)
class Training:
    """A run of L-BFGS. Entry 0 of each history is the start."""

    network: Network  # at the step with the least held-out error, or the last
    score: float  # that error, with outputs in units of their spread
    history: dict[str, Array]
    stop_reason: str
    step: int  # the one that `network` is from

    def kept_history(self) -> dict[str, Array]:
        """Return the history without the steps that were given back."""
        return {key: values[: self.step + 1] for key, values in self.history.items()}


def train_layer(
    problem: Problem,
    centers: ArrayLike,
    width: ArrayLike,
    alpha: float = 0.0,
    held_out: Problem | None = None,
    train_width: bool = True,
    goal: float | None = None,
    max_iter: int = 1_000,
) -> Training:
    """Train the centres and width from this start by L-BFGS, with the weights solved out.

    The width keeps its shape: one in all, one per feature, or one per centre.
    """
    start, error = problem.layer(centers, width), ProjectedError(problem, alpha)
    judge = held_out or problem
    scores: list[float] = []
    latest: dict[bytes, Network] = {}
    history: dict[str, list[float]] = {"mse": [], "held_out_mse": []}
    best, best_score, best_step, reason = None, np.inf, 0, "converged"

    def objective(point: Array) -> tuple[float, Array]:
        # Centres move in units of the starting width, so the search ignores the data's units.
        moves, stretch = np.split(point, [start.centers.size])
        layer = problem.layer(
            start.centers + moves.reshape(start.centers.shape) * start.width,
            start.width * np.exp(stretch.reshape(start.width.shape)),
        )
        value, by_centers, by_log_width, network = error(layer)
        latest.clear()
        latest[point.tobytes()] = network
        gradient = np.append(by_centers * start.width, by_log_width * train_width)
        return np.log(value + 1e-30), gradient / (value + 1e-30)  # gains are then relative

    def after_step(point: Array) -> None:
        nonlocal best, best_score, best_step, reason
        if point.tobytes() not in latest:
            objective(point)
        network = latest[point.tobytes()]
        errors = _output_errors(network, judge)
        history["held_out_mse"].append(errors.mean())
        history["mse"].append(
            _output_errors(network, problem).mean() if held_out else errors.mean()
        )
        step, score = len(history["mse"]) - 1, errors @ error.importance * len(problem.X)
        reached = goal is not None and history["mse"][-1] <= goal
        scores.append(score)
        if score < best_score or reached or not held_out:
            best, best_score, best_step = network, score, step
        if reached or (goal is None and held_out and has_stalled(scores)):
            reason = "goal" if reached else "held-out error"
            raise StopIteration

    origin = np.zeros(start.centers.size + start.width.size)
    bounds = [(-1e3, 1e3)] * start.centers.size + [(-10.0, 10.0)] * start.width.size
    with one_blas_thread, suppress(StopIteration):
        after_step(origin)
        _, n_steps = descend(objective, origin, max_iter, 1e-5, bounds, after_step)
        if n_steps == max_iter and reason == "converged":
            reason = "max_iter"
    assert best is not None
    if not held_out:
        del history["held_out_mse"]
    return Training(
        best, best_score, {k: np.array(v) for k, v in history.items()}, reason, best_step
    )


def has_stalled(errors: list[float]) -> bool:
    """Say whether the latest steps have gained too little on those before."""
    return min(errors[-PATIENCE:]) > 0.99 * min(errors[:-PATIENCE], default=np.inf)


def restarts(problem: Problem, network: Network) -> Iterator[tuple[Array, Array]]:
    """Yield (centres, width) from which training may reach a better minimum than `network`'s.

    First the same layer. Then the least useful unit moves to the sample where it helps most,
    since no gradient leads to a distant bump. Then it moves to share the work of another unit,
    which may be covering two bumps at once.
    """
    centers, width, X, Y = network.centers, network.width, problem.X, problem.Y
    yield centers, width
    G, T, importance = network.design_matrix(X), problem.tail.at(X), column_scales(Y) ** -2.0
    kept = [step.index for step in ols_steps(G, Y, T, importance=importance)][: len(centers) - 1]
    if not 0 < len(kept) == len(centers) - 1:
        return

    def width_of(units: int | list[int]) -> Array:
        return width[units] if width.ndim == 2 else width

    pool = random_centers(X, RELOCATION_POOL)
    candidates = problem.layer(pool, width_of(kept[0]).squeeze()).matrix(X)
    steps = ols_steps(candidates, Y, np.hstack([T, G[:, kept]]), importance=importance)
    for step in islice(steps, 1):
        yield np.vstack([centers[kept], pool[step.index]]), width_of([*kept, kept[0]])

    # Split the unit under which most error lies, along the direction in which that error spreads.
    burdens = np.abs(G) * ((network(X) - problem.y).reshape(Y.shape) ** 2 @ importance)[:, None]
    worst = kept[burdens[:, kept].sum(axis=0).argmax()]
    offsets = (X - centers[worst]) / width_of(worst)
    direction = np.linalg.eigh(offsets.T * burdens[:, worst] @ offsets)[1][:, -1]
    halves = centers[worst] + np.outer([0.7, -0.7], direction * width_of(worst))
    others = [unit for unit in kept if unit != worst]
    yield np.vstack([centers[others], halves]), width_of([*others, worst, worst])


def _output_errors(network: Network, problem: Problem) -> Array:
    return np.atleast_1d(np.mean((network(problem.X) - problem.y) ** 2, axis=0))
