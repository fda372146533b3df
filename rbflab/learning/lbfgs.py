"""The L-BFGS loop, which trains centres (Chapter 9) and tunes widths (Chapters 12 and 15)."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from rbflab.arrays import Array
from rbflab.scale.progress import progress

Objective = Callable[[Array], tuple[float, Array]]


def descend(
    objective: Objective,
    start: Array,
    max_iter: int,
    tolerance: float,
    bounds: list[tuple[float, float]] | None = None,
    after_step: Callable[[Array], None] = lambda point: None,
) -> tuple[Array, int]:
    """Minimise by L-BFGS until three steps gain less than `tolerance`; return the point and steps.

    `objective` returns a value, infinite where it cannot be computed, and a gradient.
    `after_step` sees each new point, and may raise StopIteration.
    """
    first_value, first_gradient = objective(start)
    if not np.isfinite(first_value) or np.abs(first_gradient).max() < 1e-12:
        return start, 0
    # L-BFGS begins with a step of one gradient, so make that a modest one.
    scale = 2 * np.linalg.norm(first_gradient)
    values = [first_value]

    def scaled(point: Array) -> tuple[float, Array]:
        at_start = np.array_equal(point, start)
        value, gradient = (first_value, first_gradient) if at_start else objective(point)
        if not np.isfinite(value):  # a finite wall, from which the line search backs away
            return 1.0, np.zeros_like(point)
        return (value - first_value) / scale, gradient / scale

    def step_done(intermediate_result: Any) -> None:
        bar.update()
        values.append(first_value + scale * intermediate_result.fun)
        after_step(intermediate_result.x)
        if len(values) > 3 and values[-4] - values[-1] < tolerance:
            raise StopIteration

    options = {"maxiter": max_iter, "ftol": 0, "gtol": 1e-9, "maxls": 10, "maxcor": 20}
    with progress(None, "searching") as bar:
        result = minimize(
            scaled,
            start,
            method="L-BFGS-B",
            jac=True,
            bounds=bounds,
            callback=step_done,
            options=options,
        )
    if result.status == 1:
        warn_unfinished(max_iter)
    return result.x, len(values) - 1


def warn_unfinished(max_iter: int) -> None:
    """Warn that a loop ran out of steps."""
    message = (
        f"Stopped at max_iter={max_iter} before the search had ended; this is the best so far."
    )
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
