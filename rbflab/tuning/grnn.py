"""Choose a GRNN's width by leave-one-out error (Chapter 12).

A log grid brackets the best multiple of a base width. From there a search in one variable finds a
shared width, or L-BFGS gives each feature a width of its own.
"""

import numpy as np

from rbflab.arrays import Array, Indices, column_scales
from rbflab.learning.golden import grid_bracket, narrow
from rbflab.learning.grnn import WeightedMean
from rbflab.learning.lbfgs import descend, warn_unfinished
from rbflab.learning.selection import ALL_CANDIDATES
from rbflab.scale.progress import progress
from rbflab.tuning.samples import FOLDS, IGNORED, Samples, held_out_sets
from rbflab.tuning.search import by_chance, feature_prior, spacing

FEATURE_SPREAD = 0.5  # of the prior on ln(width); firm, as leave-one-out error is easy to overfit
LADDER = 20  # rungs to one exponential: each squaring doubles the rounding error


class LeaveOneOut:
    """The leave-one-out error as a function of the width, and a record of each try."""

    def __init__(self, samples: Samples, criterion: str, rows: Indices) -> None:
        self.samples, self.criterion, problem = samples, criterion, samples.problem
        self.X, self.Y = problem.X[rows], problem.Y[rows] + problem.offset * (criterion == "log")
        # On large data, only some samples are left out and predicted from the rest.
        self.rows = np.arange(min(len(rows), max(1_000, ALL_CANDIDATES**2 // len(rows))))
        # Outputs count in units of their spread; probabilities have no unit.
        self.importance = (
            column_scales(self.Y) ** {"squared": -2, "absolute": -1, "log": 0}[criterion]
        )
        self._source, self.held_out_error = rows, 0.0
        self.widths: list[Array] = []
        self.errors: list[float] = []

    def __call__(self, width: Array) -> float:
        """Record the error in the targets' own units, and return it weighted by importance."""
        if len(self.X) < 2:
            return self._record(width, np.full(self.Y.shape[1], np.nan))
        mean = WeightedMean(self.X, self.Y, width)
        return self._record(width, mean.loo_errors(self.rows, self.criterion))

    def _record(self, width: Array, errors: Array) -> float:
        self.widths.append(width)
        self.errors.append(float(errors.mean()))
        return float(errors @ self.importance)

    def _on_log_grid(self, base: Array) -> dict[float, float]:
        """Map ln(width / base) to the error, from nearest neighbours only to all samples alike."""
        narrowest, rung = 0.2 * spacing(self.X, base), np.log(2) / 2
        falling = np.arange(np.log(8), np.log(narrowest) - rung, -rung)
        errors: list[Array] = []
        for ladder in progress(np.array_split(falling, len(falling) // LADDER + 1), "widths"):
            widest = WeightedMean(self.X, self.Y, base * np.exp(ladder[0]))
            errors.extend(widest.loo_ladder(self.rows, self.criterion, len(ladder)))
        rising = zip(falling[::-1], errors[::-1], strict=True)
        return {point: self._record(base * np.exp(point), error) for point, error in rising}

    def search(self, shared: bool, max_iter: int) -> tuple[Array, int, str]:
        """Return the best width, the number of steps after the grid, and why they stopped."""
        base = self.samples.base_width(shared)
        if len(self.X) < 2 or not np.ptp(self.Y, axis=0).any():  # every width does equally well
            return base, 0, "converged"
        known = self._on_log_grid(base)

        def error(point: float) -> float:
            return known[point] if point in known else self(base * np.exp(point))

        coarse = grid_bracket(error, np.array(list(known)))
        best, n_iter, finished = narrow(error, coarse, self.criterion != "absolute", max_iter)
        width = base * np.exp(best)
        if np.count_nonzero(base < IGNORED) > 1 and not shared:
            own, steps, gain = self._per_feature(width, max_iter)
            if gain > by_chance(0) and self._holds_up(width, max_iter):
                width, n_iter, finished = own, n_iter + steps, finished and steps < max_iter
        if self.samples.is_wild.any():  # a wider mean spreads the harm that they do
            with_wild = LeaveOneOut(self.samples, self.criterion, self.samples.measurements())
            width = min((width * 2 ** (k / 2) for k in range(8)), key=with_wild)
        if not finished:
            warn_unfinished(max_iter)
        self(width)  # the record ends with the width that is returned
        return width, n_iter, "converged" if finished else "max_iter"

    def _holds_up(self, common: Array, max_iter: int) -> bool:
        """Say whether widths per feature also help on rows that had no say in them."""
        sets, errors = held_out_sets(np.arange(len(self.X)) % FOLDS), np.zeros((2, self.Y.shape[1]))
        for held in sets:
            rest = LeaveOneOut(self.samples, self.criterion, self._source[~held])
            own, rows = (
                rest._per_feature(common, max_iter)[0],
                np.flatnonzero(held)[: len(self.rows)],
            )
            errors += [
                WeightedMean(self.X, self.Y, each).loo_errors(rows, self.criterion)
                for each in (common, own)
            ]
        if holds := errors[1] @ self.importance < 0.95 * errors[0] @ self.importance:
            self.held_out_error = errors[1].mean() / len(sets)
        return bool(holds)

    def _per_feature(self, start: Array, max_iter: int) -> tuple[Array, int, float]:
        """Return a width per feature, the number of steps, and the gain in -2 ln(likelihood)."""
        varying = self.samples.scales < IGNORED

        def stretched(log_ratios: Array) -> Array:
            width = start.copy()
            width[varying] *= np.exp(log_ratios)
            return width

        def objective(log_ratios: Array) -> tuple[float, Array]:
            mean = WeightedMean(self.X, self.Y, stretched(log_ratios))
            error, gradient = mean.loo_gradient(self.rows, self.criterion, self.importance)
            prior, by_prior = feature_prior(log_ratios, FEATURE_SPREAD)
            # Put the error on the prior's scale, which is -2 ln(likelihood).
            n = len(self.rows)
            if self.criterion == "log":
                value, slope = 2 * n * error / self.Y.shape[1], 2 * n / self.Y.shape[1]
            else:
                value, slope = n * np.log(error + 1e-15), n / (error + 1e-15)
            return value + prior, slope * gradient[varying] + by_prior

        tolerance = max(0.1, len(self.rows) / 1_000)
        origin = np.zeros(varying.sum())
        found, n_iter = descend(
            objective, origin, max_iter, tolerance, [(-8.0, 12.0)] * len(origin)
        )
        return stretched(found), n_iter, objective(origin)[0] - objective(found)[0]
