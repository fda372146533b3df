"""Tune a unit on every sample: its width and alpha, then its kernel, then further layers."""

from typing import Any, NamedTuple

import numpy as np

from rbflab.arrays import Array, Indices, as_nonnegative, as_width
from rbflab.blocks import one_blas_thread
from rbflab.kernels import KernelLike
from rbflab.learning.evidence import Repeats
from rbflab.learning.exact import SiteProblem, fit_exact
from rbflab.learning.problem import InaccurateSystemError, Problem
from rbflab.learning.ridge import RESOLUTION
from rbflab.network import Network
from rbflab.tuning.outputs import GLIMPSE, similar_outputs
from rbflab.tuning.samples import Samples
from rbflab.tuning.search import (
    MAX_ITER,
    Search,
    Tuned,
    alpha_grid,
    best_alpha,
    by_chance,
    is_tuned,
    multiples,
    one_layer,
    search_width,
)

PILOT, FULL = 500, 1_000  # samples: for first decisions, and for the last
KERNELS = ("gaussian", "matern52", "matern32", "linear")  # from smooth to rough
MOST_LAYERS = 3


class ExactTuner:
    """The searches for one group of outputs. Numbers for `width` and `alpha` are kept."""

    def __init__(self, samples: Samples, width: Any, alpha: Any, max_iter: int = MAX_ITER) -> None:
        self.samples, self.max_iter = samples, max_iter
        self.tune_width, self.layered = is_tuned(width, "width"), False
        self.alpha = None if is_tuned(alpha, "alpha", ("auto",)) else as_nonnegative(alpha, "alpha")
        if self.tune_width:
            self.base = samples.base_width(width == "shared")
            self.layered = width == "auto" and self.alpha is None
        else:
            self.base = as_width(width, samples.X)
            if self.base.ndim == 2:
                raise ValueError("A width per centre makes G unsymmetric; give one per feature.")

    def search(self, kernel: KernelLike, size: int) -> Search:
        """Return the search on at most `size` samples."""
        part = self.samples.tame().with_neighbours(size)
        if self.alpha is not None:  # the scatter has nothing left to say
            counts, scatter, freedom = part.repeats
            part.repeats = Repeats(counts, 0 * scatter, 0 * freedom)
        return Search(part.exact_evidence(kernel), self.base, self.alpha, self.max_iter)

    def pilot(self, kernel: KernelLike, start: Tuned | None = None) -> Tuned:
        """Tune one layer on a few hundred samples, from another kernel's result if there is one."""
        search = self.search(kernel, PILOT)
        if not self.tune_width:
            return search.at(self.base)
        glimpse = search if len(self.samples) <= GLIMPSE else self.search(kernel, GLIMPSE)
        if start is None or not start.per_feature:
            found = search_width(glimpse, search) if start is None else glimpse.scan()
            return found if start is None else search.refine(search.at(found.width))
        return search.refine(glimpse.rescale(start))

    def finish(self, kernel: KernelLike, tuned: Tuned) -> Tuned:
        """Go on from the pilot with more samples, and add layers while they clearly help."""
        search = self.search(kernel, FULL)
        if not self.tune_width:
            return search.at(self.base)
        if len(self.samples) > PILOT:
            tuned = search.refine(tuned._replace(alphas=search.at(tuned.width).alphas))
        while self.layered and search.evidence.Y.size and len(tuned.alphas) < MOST_LAYERS:
            more = search.refine(self._with_another_layer(search, tuned))
            if not more.score < tuned.score - by_chance(
                len(search.varying) if tuned.per_feature else 1
            ):
                break
            tuned = more
        order = np.argsort(tuned.alphas, kind="stable")  # the strongest layer first
        return tuned._replace(widths=tuned.widths[order], alphas=tuned.alphas[order])

    def _with_another_layer(self, search: Search, tuned: Tuned) -> Tuned:
        """Return the best start: a fine layer in place of most of the noise, or a broad one."""
        shape = np.minimum(tuned.width / (tuned.width / self.base).min(), 2 * self.base)
        starts = []
        for multiple in multiples(search.evidence.centers, shape, 2):
            if min(abs(np.log2((tuned.widths / shape).min(axis=1) / multiple))) < 1:
                continue  # there is such a layer already
            is_fine = multiple < (tuned.width / shape).min()
            alphas = (
                np.append(tuned.alphas / 3, 0.5)
                if is_fine
                else np.append(tuned.alphas, tuned.alpha)
            )
            starts.append(
                tuned._replace(widths=np.vstack([tuned.widths, multiple * shape]), alphas=alphas)
            )
        with one_blas_thread:
            return min(starts, key=lambda start: search.score(start)[0], default=tuned)

    def left_out(self, kernel: KernelLike, tuned: Tuned) -> list[tuple[Tuned, Array]]:
        """Set alpha by the evidence of all the targets, wild ones too, and then by leave-one-out.

        Each comes with the squared leave-one-out residuals of the sites.
        """
        evidence = self.samples.with_neighbours(FULL).exact_evidence(kernel)
        path, Q = evidence.patterns(tuned.width, tuned.further)
        alphas = np.append(best_alpha(path)[1], alpha_grid(path)[::10])
        errors = []
        for alpha in alphas:
            scaled = Q / (path.eigenvalues + alpha)
            errors.append(
                ((scaled @ (Q.T @ evidence.Y)) ** 2).sum(axis=1) / (scaled * Q).sum(axis=1) ** 2
            )
        best = np.mean(errors, axis=1).argmin()
        return [
            (tuned._replace(alphas=tuned.alphas * alphas[k] / tuned.alpha), errors[k])
            for k in (0, best)
        ]


def choose_kernel(tuners: list[ExactTuner], kernels: Any) -> dict[Any, list[Tuned]]:
    """Return each kernel's pilots, with the most probable kernel first."""
    first = [tuner.pilot(kernels[0]) for tuner in tuners]
    pilots = {kernels[0]: first}
    for kernel in kernels[1:]:
        pilots[kernel] = [
            tuner.pilot(kernel, start) for tuner, start in zip(tuners, first, strict=True)
        ]
    return dict(
        sorted(pilots.items(), key=lambda item: round(sum(each.score for each in item[1]), 6))
    )


def tune_exact(tuners: list[ExactTuner], kernels: Any) -> tuple[KernelLike, list[Tuned]]:
    """Return the kernel, and the layers of each group of outputs."""
    pilots = choose_kernel(tuners, kernels)
    kernel = next(iter(pilots))
    chosen = [
        tuner.finish(kernel, pilot) for tuner, pilot in zip(tuners, pilots[kernel], strict=True)
    ]
    if not tuners[0].tune_width or tuners[0].alpha is not None:
        return kernel, chosen
    if not all(tuner.search(kernel, FULL).evidence.Y.size for tuner in tuners):
        return kernel, chosen
    own = [tuner.left_out(kernel, tuned) for tuner, tuned in zip(tuners, chosen, strict=True)]
    chosen, errors = zip(*(each[0] for each in own), strict=True)
    if any(t.samples.repeats.freedom.mean() > 0.5 for t in tuners):
        return kernel, list(chosen)
    rivals = {kernel: own}
    if kernels[-1] != kernel:
        rivals[kernels[-1]] = [
            t.left_out(kernels[-1], p) for t, p in zip(tuners, pilots[kernels[-1]], strict=True)
        ]
    for rival, found in rivals.items():
        theirs, their_errors = zip(*(each[1] for each in found), strict=True)
        gains = np.concatenate(
            [(a - b) / a.mean() for a, b in zip(errors, their_errors, strict=True)]
        )
        if gains.mean() > 2 * gains.std() / np.sqrt(len(gains)):
            kernel, chosen, errors = rival, theirs, their_errors
    return kernel, list(chosen)


class Solved(NamedTuple):
    """The network for one group of outputs, and what it was made from."""

    problem: Problem
    outputs: Indices
    tuned: Tuned
    network: Network


def fit_groups(
    problem: Problem, kernels: Any, width: Any, alpha: Any, max_iter: int
) -> list[Solved]:
    """Tune what is not given, and solve. `problem` has the first of the candidate `kernels`."""
    groups = [np.arange(problem.Y.shape[1])]
    tune_width, tune_alpha = is_tuned(width, "width"), is_tuned(alpha, "alpha", ("auto",))
    if not (tune_width or tune_alpha or len(kernels) > 1):
        network = fit_exact(problem, width, alpha)
        return [Solved(problem, groups[0], one_layer(network.width, alpha), network)]
    SiteProblem(problem)  # refuses what it cannot fit before any time is spent
    if not tune_alpha and as_nonnegative(alpha, "alpha") == 0:
        problem.refuse_conflicts()
    if tune_width and width == "auto" and tune_alpha:
        groups = similar_outputs(Samples(problem))
    tuners = [
        ExactTuner(Samples(problem.of_outputs(each)), width, alpha, max_iter) for each in groups
    ]
    kernel, found = tune_exact(tuners, kernels)
    problem, solved = Problem(problem.X, problem.y, kernel, problem.degree), []
    for outputs, tuned in zip(groups, found, strict=True):
        part = problem.of_outputs(outputs)
        solved.append(Solved(part, outputs, *fit_tuned(part, tuned, tune_width, tune_alpha)[::-1]))
    return solved


def fit_tuned(
    problem: Problem, tuned: Tuned, tune_width: bool, tune_alpha: bool
) -> tuple[Network, Tuned]:
    """Solve on all the samples, which are worse conditioned than the subset that was searched."""
    if tune_alpha:
        diameters = np.linalg.norm(
            (np.ptp(problem.X, axis=0) / tuned.widths.reshape(len(tuned.widths), -1)), axis=1
        )
        largest = np.maximum(np.abs(problem.kernel(diameters)), abs(problem.kernel(0.0))) @ (
            1 / tuned.alphas
        )
        tuned = tuned._replace(
            alphas=tuned.alphas * max(1.0, RESOLUTION * len(problem.X) * largest)
        )
        sites = SiteProblem(problem)
        w, b = sites.factor(tuned.width, tuned.alpha, tuned.further).solve(sites.Y)
        return sites.network(tuned.width, w, b, tuned.further), tuned
    for _ in range(12 * tune_width):  # alpha is given, so only narrower units can help
        try:
            return fit_exact(problem, tuned.width, tuned.alpha), tuned
        except InaccurateSystemError:
            tuned = tuned._replace(widths=tuned.widths / 2)
    return fit_exact(problem, tuned.width, tuned.alpha), tuned
