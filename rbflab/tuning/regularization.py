"""Tune and solve a regularization network: group its outputs, and choose their common kernel."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rbflab.arrays import Array, Indices, as_nonnegative
from rbflab.kernels import KernelLike
from rbflab.learning.exact import SiteProblem, fit_exact
from rbflab.learning.problem import InaccurateSystemError, Problem
from rbflab.learning.ridge import RESOLUTION
from rbflab.network import Network
from rbflab.tuning.exact import ExactTuner
from rbflab.tuning.outputs import similar_outputs
from rbflab.tuning.samples import Samples
from rbflab.tuning.search import Tuned, is_tuned, one_layer

KERNELS = ("gaussian", "matern52", "matern32", "linear")  # from smooth to rough


class Group(NamedTuple):
    """Some outputs, their network, and what its error bars and left-out residuals are made from."""

    outputs: Indices
    network: Network
    tuned: Tuned
    problem: Problem  # if it was tuned, with near copies moved onto one site


def fit_groups(
    problem: Problem, kernels: Sequence[KernelLike], width: Any, alpha: Any, max_iter: int
) -> list[Group]:
    """Tune what is not given, and solve. `problem` has the first of the candidate `kernels`."""
    groups = [np.arange(problem.Y.shape[1])]
    tune_width, tune_alpha = is_tuned(width, "width"), is_tuned(alpha, "alpha", ("auto",))
    if not (tune_width or tune_alpha or len(kernels) > 1):
        network = fit_exact(problem, width, alpha)
        return [Group(groups[0], network, one_layer(network.width, alpha), problem)]
    sites = SiteProblem(problem)  # refuses what it cannot fit before any time is spent
    if not tune_width:
        sites.layer(width)
    if not tune_alpha and as_nonnegative(alpha, "alpha") == 0:
        problem.refuse_conflicts()
    if tune_width and width == "auto" and tune_alpha and len(groups[0]) > 1:
        groups = similar_outputs(Samples(problem))
    tuners = [
        ExactTuner(Samples(problem.of_outputs(each)), width, alpha, max_iter) for each in groups
    ]
    kernel, found = _tune(tuners, kernels)
    fitted = []
    for outputs, tuner, tuned in zip(groups, tuners, found, strict=True):
        part = Problem(problem.X, tuner.samples.problem.y, kernel, problem.degree)
        solved = _solve_tuned(part, tuned) if tune_alpha else _solve_given(part, tuned, tune_width)
        fitted.append(
            Group(outputs, *solved, tuner.samples.snapped(kernel) if tune_alpha else part)
        )
    return fitted


def pilots_by_kernel(
    tuners: list[ExactTuner], kernels: Sequence[Any]
) -> list[tuple[Any, list[Tuned]]]:
    """Return each kernel with its pilot for each group, the most probable kernel first."""
    first = [tuner.pilot(kernels[0]) for tuner in tuners]
    pilots = [(kernels[0], first)]
    for kernel in kernels[1:]:
        pilots.append(
            (kernel, [tuner.pilot(kernel, each) for tuner, each in zip(tuners, first, strict=True)])
        )
    return sorted(pilots, key=lambda pilot: round(sum(each.score for each in pilot[1]), 6))


def _tune(
    tuners: list[ExactTuner], kernels: Sequence[KernelLike]
) -> tuple[KernelLike, list[Tuned]]:
    pilots = pilots_by_kernel(tuners, kernels)
    kernel, starts = pilots[0]
    chosen = [tuner.finish(kernel, start) for tuner, start in zip(tuners, starts, strict=True)]
    if not tuners[0].tune_width or tuners[0].alpha is not None:
        return kernel, chosen

    def left_out(
        kernel: KernelLike, layers: list[Tuned], by_evidence: bool
    ) -> tuple[list[Tuned], Array]:
        found = [
            t.left_out(kernel, each, by_evidence) for t, each in zip(tuners, layers, strict=True)
        ]
        return [tuned for tuned, _ in found], np.concatenate([errors for _, errors in found])

    # The evidence assumes that the targets are equally rough everywhere. Leave-one-out error does
    # not, so it may overrule, unless it would leave out whole levels.
    chosen, errors = left_out(kernel, chosen, by_evidence=True)
    if np.median(tuners[0].samples.repeats.freedom) > 0:
        return kernel, chosen
    for rival, layers in [
        (kernel, chosen),
        *(pilot for pilot in pilots[1:] if pilot[0] == "linear"),
    ]:
        theirs, their_errors = left_out(rival, layers, by_evidence=False)
        gains = errors - their_errors
        if gains.mean() > 2 * gains.std() / np.sqrt(len(gains)):
            kernel, chosen, errors = rival, theirs, their_errors
    return kernel, chosen


def _solve_tuned(problem: Problem, tuned: Tuned) -> tuple[Network, Tuned]:
    """All the samples are worse conditioned than a subset, so keep alpha above their rounding."""
    diameters = np.linalg.norm(
        np.ptp(problem.X, axis=0) / tuned.widths.reshape(len(tuned.alphas), -1), axis=1
    )
    largest = np.maximum(abs(problem.kernel(diameters)), abs(problem.kernel(0.0))) @ (
        1 / tuned.alphas
    )
    tuned = tuned._replace(
        alphas=tuned.alphas * max(1.0, RESOLUTION * len(problem.X) * float(largest))
    )
    sites = SiteProblem(problem)
    w, b = sites.factor(tuned.width, tuned.alpha, tuned.further).solve(sites.Y)
    return sites.network(tuned.width, w, b, tuned.further), tuned


def _solve_given(problem: Problem, tuned: Tuned, tune_width: bool) -> tuple[Network, Tuned]:
    """If alpha is given, only narrower units can make all the samples solvable."""
    for _ in range(12 if tune_width else 0):
        try:
            return fit_exact(problem, tuned.width, tuned.alpha), tuned
        except InaccurateSystemError:
            tuned = tuned._replace(widths=tuned.widths / 2)
    return fit_exact(problem, tuned.width, tuned.alpha), tuned
