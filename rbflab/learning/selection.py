"""Grow a network by orthogonal least squares, and decide when to stop (Chapters 10 and 11)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from rbflab.arrays import Array, Indices, Seed, column_scales, shuffled_sites
from rbflab.learning.ols import Step, left_out_residuals, ols_steps, ols_weights
from rbflab.learning.output_weights import fit_layer
from rbflab.learning.problem import Problem
from rbflab.learning.result import Result
from rbflab.scale.progress import progress

ALL_CANDIDATES = 4_096  # the matrix of candidates has at most the square of this many entries
LAYER_CENTERS = 1_000  # the most that one layer gets unasked


@dataclass(frozen=True)
class Limits:
    """Selection stops at the first of these to be met; with none, on leave-one-out error."""

    n_centers: int | None = None
    goal: float | None = None  # for the mean squared error
    tol: float | None = None  # for 1 - (the sum of the error reduction ratios)


def best_size(errors: list[float], slack: float = 0.001) -> tuple[int, bool]:
    """Return the least size within `slack` of the least error, and whether it is long past."""
    best = int(np.argmax(np.array(errors) <= (1 + slack) * min(errors))) + 1
    return best, len(errors) - best >= max(10, best // 5)


class Selection:
    """The samples `pool` as candidate centres, and the samples `rows` that score them."""

    def __init__(
        self, problem: Problem, width: Array, alpha: float, count: int | None, seed: Seed
    ) -> None:
        if np.ndim(width) == 2:
            raise ValueError(
                "OLS chooses the centres itself, so it cannot take a width per centre."
            )
        self.problem, self.width, self.alpha = problem, width, alpha
        self.rows, self.pool = _rows_and_pool(problem, count, seed)
        self.part = problem if len(self.rows) == len(problem.X) else problem.subset(self.rows)
        self.G = problem.layer(problem.X[self.pool], width).matrix(self.part.X)
        self.T = self.part.tail.at(self.part.X)
        self.importance = column_scales(self.part.Y) ** -2.0  # outputs count in their spread

    def fit(self, limits: Limits) -> Result:
        """Choose centres one at a time. The history has an entry for each one that is kept."""
        # A penalty that means the same per sample, if only some of the rows are used.
        alpha = self.alpha * len(self.rows) / len(self.problem.X)
        steps = ols_steps(self.G, self.part.Y, self.T, alpha, self.importance)
        taken: list[Step] = []
        loo_errors, scores, reason, unexplained, goal = [], [], "no candidates", 1.0, limits.goal
        for step in progress(steps, "choosing centres", limits.n_centers):
            left_out = left_out_residuals(step.residuals, step.leverages, self.part.sites[1])
            loo_errors.append(np.nan_to_num(np.mean(left_out**2, axis=0), nan=np.inf))
            scores.append(loo_errors[-1] @ self.importance)
            nothing = np.empty(0)  # in place of the step's large arrays
            taken.append(replace(step, ratios=nothing, residuals=nothing, leverages=nothing))
            unexplained -= step.error_reduction
            if goal is not None and step.mse <= goal:
                if (mse := self._network(taken).history["mse"][0]) <= limits.goal:
                    reason = "goal"
                    break
                goal = step.mse * limits.goal / mse  # the other rows fit less well, so aim lower
            if limits.tol is not None and unexplained < limits.tol:
                reason = "tol"
            elif len(taken) == (limits.n_centers or LAYER_CENTERS):
                reason = "n_centers"
            if reason != "no candidates" or (limits == Limits() and best_size(scores)[1]):
                break
        if taken and limits == Limits() and best_size(scores)[0] < len(taken):
            taken, reason = taken[: best_size(scores)[0]], "loo"

        result = self._network(taken)
        history = {
            "index": self.pool[[step.index for step in taken]],
            "error_reduction": np.array([step.error_reduction for step in taken]),
            "mse": np.append([step.mse for step in taken[:-1]], result.history["mse"]),
            "loo_error": np.array([errors.mean() for errors in loo_errors[: len(taken)]]),
        }
        return Result(
            result.network,
            self.alpha,
            reason,
            history if taken else result.history,
            max(len(taken), 1),
        )

    def _network(self, steps: list[Step]) -> Result:
        problem, chosen = self.problem, [step.index for step in steps]
        layer = problem.layer(problem.X[self.pool[chosen or [0]]], self.width)
        if not steps:  # the tail alone fits these few samples
            return fit_layer(problem, layer, 1.0, "weights")
        if self.part is not problem or problem.all_rows is not None:
            return fit_layer(problem, layer, self.alpha, "weights")
        w = ols_weights(steps)
        network = problem.network(
            layer, w, problem.tail, self.T.T @ (problem.Y - self.G[:, chosen] @ w)
        )
        return Result(network, self.alpha, "solved", {"mse": np.array([steps[-1].mse])})

    def held_out_errors(self, held: np.ndarray) -> Iterator[Array]:
        """Select without the `held` rows, and yield their squared errors (K,) after each step.

        Unlike leave-one-out errors, these had no say in the choice of the centres.
        """
        G, T, Y = self.G, self.T, self.part.Y
        site = self.problem.sites[1]
        usable = np.flatnonzero(np.isin(site[self.pool], site[self.rows[~held]]))
        P, by_tail = G[np.ix_(~held, usable)], np.linalg.pinv(T[~held], rtol=1e-8)
        tail = linalg.orth(T[~held], 1e-8) if T.size else None
        misses = T[held] @ (by_tail @ Y[~held]) - Y[held]
        U = np.empty((0, len(misses)))  # the orthogonal columns, continued to the held rows
        alpha = self.alpha * len(self.rows) / len(self.problem.X)
        for step in ols_steps(P, Y[~held], tail, alpha, self.importance):
            u = (
                G[held, usable[step.index]]
                - T[held] @ (by_tail @ P[:, step.index])
                - step.a[:-1] @ U
            )
            U, misses = np.vstack([U, u]), misses + np.outer(u, step.g)
            yield (misses**2).sum(axis=0)
        while True:  # no candidate is left, so larger networks are no different
            yield (misses**2).sum(axis=0)


def _rows_and_pool(problem: Problem, count: int | None, seed: Seed) -> tuple[Indices, Indices]:
    """Return the rows that score the candidates, and the rows that are candidates."""
    N, first, most_rows = len(problem.X), problem.sites[0], 4 * ALL_CANDIDATES
    if N <= ALL_CANDIDATES:
        return np.arange(N), first
    shuffled = shuffled_sites(problem.X, seed)
    rows = np.arange(N) if most_rows >= N else shuffled[:most_rows]
    if len(rows) < min(most_rows, N):  # few distinct inputs: their repeats are the data
        rows = np.union1d(first, np.random.default_rng(seed).choice(N, most_rows, False))
    size = max(ALL_CANDIDATES // 4, ALL_CANDIDATES**2 // len(rows), 2 * (count or 0))
    return rows, np.sort(shuffled[:size])
