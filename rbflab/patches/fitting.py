"""Solve the patches of a cover, and repair those that rounding has spoilt."""

from itertools import product

import numpy as np

from rbflab.arrays import Array, Indices
from rbflab.learning.cover import Cover
from rbflab.learning.problem import Problem
from rbflab.patches.networks import Patches, Sites, Style


def fit_patches(
    problem: Problem, sites: Sites, cover: Cover, style: Style
) -> tuple[Patches, Array]:
    """Return the solved patches, and by how much rounding makes them miss their equations."""
    patches, latest = Patches(sites, cover.nodes, style), np.arange(len(cover.nodes))
    misses, unsolved = _solve(problem, sites, cover, patches, latest)
    if len(unsolved) and not style.multiple:
        for patch in unsolved:
            cover.thin(sites.X, patch)
        patches = Patches(sites, cover.nodes, style)
        misses, unsolved = _solve(problem, sites, cover, patches, latest)
    for _ in range(40 if style.multiple else 0):  # wide units can be inaccurate, or swing wildly
        unsolved = np.union1d(unsolved, _swinging(sites, cover, patches, latest))
        noise = 1e-13 * np.abs(patches.weights[latest]).sum(axis=1)  # it would roughen the slope
        unsolved = np.union1d(unsolved, latest[~problem.is_negligible(noise).all(axis=1)])
        if not len(unsolved):
            break
        patches.widths[unsolved] /= 2
        latest = unsolved
        misses, unsolved = _solve(problem, sites, cover, patches, latest)
    return patches, misses


def _solve(
    problem: Problem, sites: Sites, cover: Cover, patches: Patches, chosen: Indices
) -> tuple[Array, Indices]:
    """Solve these patches; return the misses that matter, and the patches that have them."""
    misses = patches.solve(sites, chosen)
    row, node = np.nonzero(~problem.is_negligible(misses).all(axis=2))
    # A node outside the support may be missed: the window is zero there.
    inside = cover.holds(sites.X[patches.nodes[chosen[row], node]], chosen[row])
    return misses[row, node][inside], np.unique(chosen[row[inside]])


def _swinging(sites: Sites, cover: Cover, patches: Patches, chosen: Indices) -> Indices:
    """Return those patches that leave their targets' range by more than its length, at a corner."""
    targets, wild = sites.Y[patches.nodes[chosen]], np.zeros(len(chosen), dtype=bool)
    low, high = targets.min(axis=1), targets.max(axis=1)
    slack = high - low + 1e-9 * np.abs(sites.Y).max(axis=0)
    for corner in product((-0.7, 0.7), repeat=sites.X.shape[1]):
        values = patches.values(cover.middles[chosen] + cover.reaches[chosen] * corner, chosen)
        wild |= ((values < low - slack) | (values > high + slack)).any(axis=1)
    return chosen[wild]
