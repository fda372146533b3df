"""Choose the widths, kernel and smoothing of a partition of unity, from a sample of its patches."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from rbflab.arrays import (
    Array,
    Indices,
    as_nonnegative,
    as_width,
    column_scales,
    distinct_rows,
    shuffled_sites,
)
from rbflab.blocks import one_blas_thread, thread_count
from rbflab.kernels import get_kernel
from rbflab.learning.cover import Cover
from rbflab.learning.evidence import ExactEvidence, Repeats
from rbflab.learning.problem import Problem
from rbflab.patches.blend import Blend
from rbflab.patches.fitting import fit_patches
from rbflab.patches.networks import Patches, Sites, Style
from rbflab.tuning.exact import ExactTuner
from rbflab.tuning.samples import (
    FOLDS,
    GLIMPSE,
    NEGLIGIBLE,
    Samples,
    base_width,
    feature_scales,
    held_out_sets,
    summarise,
)
from rbflab.tuning.search import is_tuned

TRIAL_PATCHES = 60


def glimpse(problem: Problem) -> Samples:
    """Return enough of the samples to tune a global network on."""
    if len(problem.X) > 20_000:
        site = problem.sites[1]
        kept = site[shuffled_sites(problem.X)[:20_000]]
        problem = problem.subset(np.flatnonzero(np.isin(site, kept)))
    return Samples(problem)


def fit_partition(
    problem: Problem, tune_kernel: bool, width: Any, alpha: Any, size: int, pool: bool
) -> Blend:
    """Return the blended networks. With `pool`, noisy samples may be averaged beforehand."""
    tune_alpha = is_tuned(alpha, "alpha", ("auto",))
    if not tune_alpha and alpha is not None and as_nonnegative(alpha, "alpha") == 0:
        problem.refuse_conflicts()
    plain = Style(problem.kernel, problem.degree, 0.0 if tune_alpha else float(alpha or 0))
    styles = [plain]
    if tune_kernel and not plain.alpha:  # a given alpha means something else to each kernel
        styles.append(replace(plain, kernel=get_kernel("cubic")))
    if is_tuned(width, "width"):
        shared = width == "shared"
        width = base_width(feature_scales(problem.X), shared) if shared else _proportions(problem)
        if not problem.kernel.scale_free:  # its width must follow the density, as the patches do
            styles = [replace(plain, multiple=2.0**power) for power in range(-2, 5)]
    width, origin = as_width(width, problem.X), problem.X.min(axis=0)
    if width.ndim == 2:
        raise ValueError("PartitionOfUnity takes one width, or one per feature.")

    def blend(sites: Sites, style: Style | None = None) -> tuple[Blend, Array]:
        cover = Cover(sites.X, size)
        style = style or _best_style(sites, cover.nodes, styles, tune_alpha)
        patches, misses = fit_patches(problem, sites, cover, style)
        return Blend(cover, patches, origin, width, problem.offset), misses

    points = (problem.X - origin) / width
    sites = _sorted_sites(_merge_coincident(points) if alpha is None else points, problem.Y)
    whole, misses = blend(sites)
    if not tune_alpha:  # otherwise rounding is small beside the noise that alpha allows for
        problem.check_accuracy(misses, width, plain.alpha)
    if tune_alpha and pool and len(sites.X) >= 2 * FOLDS:
        return _cross_validated(
            whole, sites, column_scales(problem.Y), size, lambda *a: blend(*a)[0]
        )
    return whole


def _cross_validated(
    whole: Blend, sites: Sites, scales: Array, size: int, blend: Callable[..., Blend]
) -> Blend:
    """Return a smoother or a sharper variant of `whole`, if held-out sites prefer one.

    Its alpha suits the typical patch, and a few peaks may need less. Or a patch's few nodes cannot
    average the noise away, and should each pool several sites.
    """
    sites = sites.take(np.random.default_rng(0).permutation(len(sites.X)))
    probes, style = sites.take(slice(2_000)), whole.patches.style

    def squared_error(model: Blend, at: Sites) -> float:
        misses = (model(whole.origin + whole.width * at.X) - whole.offset - at.Y) / scales
        return at.counts @ (misses**2).mean(axis=1)

    if squared_error(whole, probes) < NEGLIGIBLE**2 * probes.counts.sum():  # it sees no noise
        return whole
    # Sites with repeats stay in: they have shown their noise, and may be levels that will recur.
    sets = held_out_sets(np.where(sites.freedom > 0, -1, np.arange(len(sites.X)) % FOLDS))

    def variant(sites: Sites, level: int) -> Blend:
        if level > 0:
            return blend(_pooled(sites, 3**level))
        return blend(sites, replace(style, alpha=style.alpha * 30.0**level))

    @cache
    def error(level: int) -> float:
        return sum(squared_error(variant(sites.take(~s), level), sites.take(s)) for s in sets)

    def walk(levels: range) -> int:
        best = 0
        for level in levels:
            if not error(level) < 1.03 * error(best):
                break
            best = min(best, level, key=error)
        return best

    coarsest = int(np.log(2 * len(sites.X) / size) / np.log(3))
    best = walk(range(1, coarsest + 1)) or walk(range(-1, -12, -1))
    return variant(sites, best) if best else whole


def _sorted_sites(X: Array, Y: Array) -> Sites:
    """Return the distinct inputs in an order that does not depend on that of the rows."""
    order = np.argsort(X[:, 0])
    if not np.diff(X[order, 0]).all():  # ties: the other features must decide
        order = np.lexsort(X.T[::-1])
    X = X[order]
    new = np.append(True, np.diff(X, axis=0).any(axis=1))
    means, repeats = summarise(X[new], Y[order], np.cumsum(new) - 1)
    return Sites(X[new], means, *repeats)


def _pooled(sites: Sites, cell: int) -> Sites:
    """Replace the sites nearest to each of the first 1 / `cell` of them by their mean."""
    seeds = KDTree(sites.X[: len(sites.X) // cell].round(9))
    _, nearest = seeds.query(sites.X.round(9), workers=thread_count())
    _, group = np.unique(nearest, return_inverse=True)
    counts = np.bincount(group, sites.counts).astype(np.float64)
    X, Y = (
        np.column_stack([np.bincount(group, sites.counts * column) for column in values.T])
        / counts[:, None]
        for values in sites[:2]
    )
    return Sites(X, Y, counts, 0 * Y, 0 * counts)


def _merge_coincident(X: Array) -> Array:
    """Make equal those rows that are too close together, for their neighbourhood, to tell apart."""
    first, site = distinct_rows(X)
    distances, nearest = KDTree(X[first]).query(
        X[first], range(1, min(len(first), 9) + 1), workers=thread_count()
    )
    group = np.where(distances <= 1e-4 * distances[:, -1:], nearest, len(first)).min(axis=1)
    return X[first][group[site]]


def _proportions(problem: Problem) -> Array:
    """Return a width per feature, in whose units the targets vary alike in every direction."""
    (N, d), samples = problem.X.shape, glimpse(problem)
    if d == 1:
        return samples.scales
    stretch = (
        ExactTuner(samples.with_neighbours(GLIMPSE), "auto", "auto").pilot("matern32").width
        / samples.scales
    )
    # Only a clear difference counts, and a few samples must still lie across the thin side.
    octaves = np.log2(stretch / stretch.min()).clip(max=max(0, np.log2(N) / d - 2))
    return samples.scales * 2.0 ** np.floor(octaves + 0.25)


def _best_style(sites: Sites, nodes: Indices, styles: list[Style], tune_alpha: bool) -> Style:
    """Return the style that best predicts each patch's middle node from its other nodes.

    The styles are listed from the safest to the boldest, and a bolder one must be clearly better.
    """
    nodes = nodes[np.random.default_rng(0).permutation(len(nodes))[: 5 * TRIAL_PATCHES]]
    if tune_alpha:
        styles = [_with_alpha(sites, nodes[:TRIAL_PATCHES], style) for style in styles]
    if len(styles) == 1 or len(sites.X) <= nodes.shape[1]:  # too few samples to judge by
        return styles[0]
    middle, everyone = nodes[:, 0], np.arange(len(nodes))
    others = np.where(nodes == nodes[:, :1], nodes[:, 1:2], nodes)
    best, least = styles[0], np.inf
    for style in styles:
        patches = Patches(sites, others, style)
        patches.solve(sites, everyone)
        misses = patches.values(sites.X[middle], everyone) - sites.Y[middle]
        error = np.mean(np.abs(misses) / column_scales(sites.Y)) + 1e-12
        if error < 0.6 * least:
            best, least = style, error
    return best


def _with_alpha(sites: Sites, nodes: Indices, style: Style) -> Style:
    """Add up the evidence of the patches, as if they were independent (Chapter 15)."""
    paths = []
    with one_blas_thread:
        for listed, width in zip(nodes, Patches(sites, nodes, style).widths, strict=True):
            rows = np.unique(listed)
            problem = Problem(sites.X[rows], sites.Y[rows], style.kernel, style.degree)
            repeats = Repeats(sites.counts[rows], sites.scatter[rows], sites.freedom[rows])
            if (evidence := ExactEvidence(problem, repeats)).Y.size:
                paths.append(evidence.path(np.asarray(width)))
    if not paths:  # the tails fit everything
        return style
    alphas = np.min([path.least_alpha for path in paths]) * np.logspace(0, 20, 101)
    scores = sum(path(np.maximum(alphas, path.least_alpha)) for path in paths)
    return replace(style, alpha=float(alphas[np.argmin(scores)]))
