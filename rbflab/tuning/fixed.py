"""Random, k-means or given centres: fix the centres first, then the width, then the weights."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rbflab.arrays import Array, as_positive, as_samples, as_width
from rbflab.kernels import get_kernel
from rbflab.learning.centers import kmeans_centers, random_centers
from rbflab.learning.lms import fit_lms
from rbflab.learning.output_weights import check_center_count, fit_layer
from rbflab.learning.problem import Problem
from rbflab.learning.result import Result
from rbflab.learning.selection import LAYER_CENTERS
from rbflab.learning.size import gcv_by_size
from rbflab.learning.widths import neighbor_widths
from rbflab.tuning.exact import ExactTuner
from rbflab.tuning.recipe import Recipe
from rbflab.tuning.samples import FULL, TOO_FEW, Samples, base_width, feature_scales
from rbflab.tuning.search import MAX_ITER, USUAL_ALPHA, Search, Tuned, one_layer

LABEL_NOISE = 0.1  # of the variance of one-hot targets


class CenterTuner:
    """The searches for units on fewer centres than samples, under the penalty ||w||²."""

    def __init__(self, problem: Problem, recipe: Recipe) -> None:
        self.problem, self.recipe = problem, recipe
        # max_iter belongs to the training loop, where there is one.
        trained = recipe.solver == "lms" or recipe.strategy == "supervised"
        self.max_iter = MAX_ITER if trained else recipe.max_iter

    @cached_property
    def samples(self) -> Samples:
        samples = Samples(self.problem)
        if self.recipe.labels and len(self.problem.X) > TOO_FEW:
            # A label is a noisy witness of a probability, even if the classes do not overlap. Else
            # the one feature that parts them most sharply would gain unbounded evidence.
            samples.repeats.scatter[:] += LABEL_NOISE * self.problem.Y.var(axis=0)
        return samples

    @cached_property
    def pilot(self) -> Tuned:
        """A first width, from a unit on each of some samples, which miss less than few centres."""
        width, kernel = self.recipe.width, self.problem.kernel
        if not isinstance(width, str):
            width = as_positive(width, "width")
            width = as_width(width, self.problem.X) if width.ndim < 2 else np.median(width)
            return one_layer(width, USUAL_ALPHA)
        if self.problem.degree < kernel.least_degree:
            kernel = get_kernel("gaussian")
        shape = "auto" if width == "auto" else "shared"
        return ExactTuner(self.samples, shape, "auto", self.max_iter).pilot(kernel)

    def search(self, centers: Array, alpha: float | None, tame: bool = True) -> Search:
        """Return the search on these centres. The fewer they are, the more samples it sees."""
        size = max(int(np.clip(1e9 / len(centers) ** 2, 2 * FULL, 8 * FULL)), 3 * len(centers))
        part = (self.samples.tame() if tame else self.samples)[:size]
        base = self.samples.base_width(shared=not self.recipe.tunes_features)
        return Search(part.center_evidence(centers), base, alpha, self.max_iter)

    def alpha_at(self, centers: Array, width: Array) -> float:
        """Return the most probable alpha for a finished hidden layer."""
        return self.search(centers, None, tame=False).at(as_width(width, centers)).alpha

    def tune(self, centers: Array, alpha: Any) -> Tuned:
        """Return the width and alpha for these centres. Numbers are kept."""
        recipe, n_iter = self.recipe, 0
        if recipe.tunes_width:
            # With no penalty there is no evidence, so a width for alpha = 0 is tuned with one.
            search = self.search(centers, None if alpha in ("auto", 0) else alpha)
            # One width in all has no proportions to learn from the pilot.
            start = search.rescale(self.pilot) if recipe.tunes_features else search.scan()
            tuned = search.refine(start)
            width, n_iter = (
                tuned.width,
                tuned.n_iter + (recipe.tunes_features and self.pilot.n_iter),
            )
            if self.samples.is_wild.any():  # wider units spread the harm that they do
                with_wild = self.search(centers, search.alpha, tame=False)
                width = with_wild.best_of([width * 2**k for k in range(5)]).width
        else:
            width = as_width(recipe.rule(centers) if recipe.rule else recipe.width, centers)
        alpha = self.alpha_at(centers, width) if alpha == "auto" else alpha
        return one_layer(width, alpha)._replace(n_iter=n_iter)

    def independent(self, centers: Array, width: Array) -> Array:
        """Return the widest fraction of `width` at which least squares needs no penalty."""
        evidence = self.search(centers, None).evidence
        rank = min(len(centers), evidence.n - evidence.freedom)
        for narrower in (width / 1.5**k for k in range(16)):
            path = evidence.path(narrower)
            if (path.eigenvalues > 10 * path.least_alpha).sum() >= rank:
                return narrower
        return width  # dependent at any width, as repeated centres are

    def enough_centers(self) -> int:
        """Return the fewest centres that score nearly as well as any number up to a limit.

        Random centres stand in for the others too, as each set of them holds the smaller ones.
        """
        rows = self.samples.measurements(tame=True)
        least, most = usual_count(len(rows)), min(len(self.samples), LAYER_CENTERS)
        if most <= least:
            return most
        centers, width = self.samples.X[:most], self.pilot.width / 1.5
        alpha = self.alpha_at(centers[:least], width)
        part = self.problem.subset(rows[: 20 * FULL])
        scores = gcv_by_size(part, centers, width, alpha)[least - 1 :]
        return least + int(np.argmax(scores <= 1.03 * scores.min() + 1e-6))


def usual_count(n_samples: int) -> int:
    """Return a number of centres that suits smooth targets."""
    return min(int(np.ceil(4 * np.sqrt(n_samples))), LAYER_CENTERS // 2)


def place_centers(X: Array, recipe: Recipe, count: int, metric: Array) -> Array:
    """Return the centres of a strategy that ignores the targets. k-means measures in `metric`."""
    if recipe.strategy == "given":
        return as_samples(recipe.centers, "centers", X.shape[1])
    if recipe.strategy == "random":
        return random_centers(X, count, recipe.random_state)
    return kmeans_centers(X, count, metric if np.ndim(metric) == 1 else 1.0, recipe.random_state)


def fit_fixed(tuner: CenterTuner) -> Result:
    """Return the network on random, k-means or given centres."""
    problem, recipe = tuner.problem, tuner.recipe
    count = recipe.count or usual_count(len(problem.X))
    if recipe.strategy != "given" and recipe.count is None and recipe.solver == "direct":
        count = tuner.enough_centers()
    by_feature = recipe.strategy == "kmeans" and (
        recipe.tunes_features or np.ndim(recipe.width) == 1
    )
    metric = tuner.pilot.width if by_feature else np.ones(())
    centers = place_centers(problem.X, recipe, count, metric)
    check_center_count(len(centers))
    if recipe.solver == "lms":  # it crawls unless the width needs no large, cancelling weights
        width = tuner.tune(centers, USUAL_ALPHA).width
        rate, goal, seed = recipe.learning_rate, recipe.goal, recipe.random_state
        return fit_lms(problem, centers, width, rate, goal, recipe.max_iter, seed)
    tuned = tuner.tune(centers, recipe.alpha)
    width = tuned.width
    if recipe.tunes_width and not tuned.alpha:
        width = tuner.independent(centers, width)
    result = fit_layer(problem, problem.layer(centers, width), tuned.alpha, recipe.penalty)
    short = recipe.strategy != "given" and len(centers) < (recipe.count or 0)
    return replace(
        result, stop_reason="no candidates" if short else "solved", n_iter=max(tuned.n_iter, 1)
    )


def unsupervised_layer(X: Array, recipe: Recipe) -> tuple[Array, Any]:
    """Return centres and a width with no targets to tune on: the centres' spacing must do."""
    base = recipe.width
    if isinstance(base, str):
        base = base_width(feature_scales(X), shared=base != "auto")
    centers = place_centers(X, recipe, recipe.count or usual_count(len(X)), base)
    if recipe.rule:
        return centers, recipe.rule(centers)
    if not recipe.tunes_width or not np.ptp(centers, axis=0).any():
        return centers, base
    return centers, base * np.median(neighbor_widths((centers - X[0]) / base))
