"""The data as every search sees them: one site for each distinct input, in a fixed random order.

The order does not depend on that of the rows, so the first n sites are a fair subset of any size.
"""

from copy import copy
from functools import cached_property, partial
from math import ceil

import numpy as np
from scipy.spatial import KDTree

from rbflab.arrays import Array, Indices, Seed, column_scales, shuffled_sites, site_means
from rbflab.blocks import map_blocks
from rbflab.distances import SquaredDistances
from rbflab.kernels import KernelLike
from rbflab.learning.evidence import CenterEvidence, ExactEvidence, Repeats
from rbflab.learning.problem import Problem

GLIMPSE, FULL = 300, 1_000  # samples: for a first look, and for the last decisions
NEGLIGIBLE = 0.01  # of the targets' standard deviation
NEIGHBOURHOOD = 8
FOLDS = 5
TOO_FEW = 6  # samples to tell signal from noise
IGNORED = 1e30  # the scale of a constant feature: the data say nothing about it


def feature_scales(X: Array) -> Array:
    """Return each column's standard deviation, with wild values left out."""
    tame = np.where(_beyond_fences(X), np.nan, X - X[0])
    scales = np.nanstd(tame, axis=0)
    return np.where(scales > 1e-15 * np.abs(np.median(X, axis=0)), scales, IGNORED)


def base_width(scales: Array, shared: bool = False) -> Array:
    """Return a width about as large as the cloud of samples: one per feature, or one in all."""
    varying = scales[scales < IGNORED]
    return (
        np.asarray(np.linalg.norm(varying) or 1.0)
        if shared
        else scales * np.sqrt(len(varying) or 1)
    )


def held_out_sets(fold: Indices) -> list[np.ndarray]:
    """Mark the rows of each fold in turn, for as many folds as hold out a thousand rows."""
    sets = [fold == k for k in range(min(FOLDS, ceil(FULL * FOLDS / len(fold))))]
    return [held for held in sets if held.any() and (~held).sum() >= TOO_FEW]


def _fences(values: Array) -> tuple[Array, Array]:
    """Return the range of the bulk of each column, widened by its own length on both sides."""
    low, high = (
        np.quantile(values, 0.02, 0, method="higher"),
        np.quantile(values, 0.98, 0, method="lower"),
    )
    length = np.where(low < high, high - low, np.inf)  # the few rows that differ are all there is
    return low - length, high + length


def _beyond_fences(values: Array) -> np.ndarray:
    low, high = _fences(values)
    return (values < low) | (values > high)


def summarise(X: Array, Y: Array, site: Indices) -> tuple[Array, Repeats]:
    """Return the mean of the rows' targets `Y` at each site `X`, and what they say of the noise.

    Rows at one site that disagree are separate measurements. Rows that agree may be mere copies,
    which show nothing, unless the inputs are a few levels that must recur anyway.
    """
    counts, means = np.bincount(site).astype(np.float64), site_means(Y, site)
    variances = site_means((Y - means[site]) ** 2, site)
    few_levels = np.median(counts) ** 2 > len(X) and _has_few_values(X, len(Y))
    disagree = (variances > (NEGLIGIBLE * column_scales(Y)) ** 2).any(axis=1)
    # A few degrees of freedom each, or one crowded site would set the noise for all.
    freedom = (counts - 1).clip(max=4) * (disagree | few_levels)
    return means, Repeats(
        counts, variances * (counts * freedom / (counts - 1).clip(min=1))[:, None], freedom
    )


def _first_alike(X: Array, Y: Array) -> Indices:
    """Return, for each row, the first that it copies but for negligible jitter, or itself."""
    own = np.arange(len(X))
    if _has_few_values(Y, len(Y)):  # then equal targets are no sign of copying
        return own
    reach = min(NEGLIGIBLE, len(X) ** (-1 / X.shape[1]))  # and below the usual spacing
    points = np.hstack([(X - X[0]) / reach, Y / NEGLIGIBLE])
    near = partial(KDTree(points).query, k=16, p=np.inf, distance_upper_bound=1)
    blocks = map_blocks(lambda rows: near(points[rows])[1].min(axis=1), len(X), 16)
    first = np.concatenate(list(blocks))
    return first[first] if np.mean(first != own) > 0.1 else own  # a few are alike by chance


def _has_few_values(values: Array, n_rows: int) -> bool:
    return all(len(np.unique(column)) ** 2 <= n_rows for column in values.T)


class Samples:
    """A problem's sites `X`, their mean targets `Y` and `repeats`, and each row's `site`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, site, rows = problem, problem.sites[1], shuffled_sites(problem.X)
        self.scales, means = (
            feature_scales(problem.X[rows]),
            site_means(problem.Y, site)[site[rows]],
        )
        alike = _first_alike(
            (problem.X[rows] - problem.X[rows[0]]) / self.scales, means / column_scales(problem.Y)
        )
        kept, site = np.unique(alike[np.argsort(site[rows])][site], return_inverse=True)
        Y, repeats = means[kept], summarise(problem.X[rows[kept]], problem.Y, site)[1]
        # A site comes early as often as one of its rows would.
        waits = -np.log1p(-(np.arange(len(Y)) + 0.5) / len(Y)) / repeats.counts
        order = np.argsort(waits, kind="stable")
        self.X, self.Y, self.site = problem.X[rows[kept[order]]], Y[order], np.argsort(order)[site]
        self.repeats = Repeats(*(values[order] for values in repeats))
        # Copies make a site no more certain. On average they do weaken the final fit's penalty.
        if (unproven := self.repeats.freedom == 0).any():
            self.repeats.counts[unproven] = 1 / np.mean(1 / self.repeats.counts[unproven])

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, sites: Indices | slice) -> "Samples":
        """Return some of the sites. They keep the `problem` and `scales` of the whole."""
        part = copy(self)
        part.X, part.Y = self.X[sites], self.Y[sites]
        part.repeats = Repeats(*(values[sites] for values in self.repeats))
        vars(part).pop("is_wild", None)
        return part

    def base_width(self, shared: bool = False) -> Array:
        """Return a width about as large as the cloud of samples: one per feature, or one in all."""
        return base_width(self.scales, shared)

    @cached_property
    def is_wild(self) -> np.ndarray:
        """Mark the targets that lie far from the bulk, and far from their nearest neighbours'."""
        wild = _beyond_fences(self.Y).any(axis=1) & (self.repeats.freedom == 0)
        if wild.any():
            points, (low, high) = (self.X - self.X[0]) / self.scales, _fences(self.Y)
            near = KDTree(points).query(points[wild], [2, 3])[1]
            jumps = np.abs(self.Y[near] - self.Y[wild, None]).min(axis=1)
            wild[wild] = (jumps > (high - low) / 3).any(axis=1)
        return wild

    def tame(self) -> "Samples":
        """Leave out wild targets, such as slips of the pen. A width would narrow to chase them."""
        return self[np.flatnonzero(~self.is_wild)] if self.is_wild.any() else self

    def with_neighbours(self, size: int) -> "Samples":
        """Return at most `size` sites: half at random, half in small neighbourhoods.

        A sparse sample alone cannot tell fine detail from noise. Near neighbours can.
        """
        if len(self) <= size:
            return self
        points, chosen = (self.X - self.X[0]) / self.scales, list(range(size // 2))
        probes = points[: size // 2 // NEIGHBOURHOOD]
        for _, squared in SquaredDistances(points, np.array(1.0)).blocks(probes):
            # In single precision, equal distances stay equal whatever the units.
            for distances in squared.astype(np.float32):
                near = np.flatnonzero(
                    distances <= np.partition(distances, NEIGHBOURHOOD)[NEIGHBOURHOOD]
                )
                chosen.extend(near[np.argsort(distances[near], kind="stable")[: NEIGHBOURHOOD + 1]])
        rest = np.setdiff1d(np.arange(size), chosen)  # neighbourhoods overlap, which leaves room
        return self[np.union1d(chosen, rest[: size - len(set(chosen))])]

    def snapped(self, kernel: KernelLike) -> Problem:
        """Return the problem's rows, with each near copy moved onto the row that it copies."""
        problem, site = self.problem, self.problem.sites[1]
        shift = (self.Y[self.site] - site_means(problem.Y, site)[site]).reshape(problem.y.shape)
        return Problem(self.X[self.site], problem.y + shift, kernel, problem.degree)

    def as_problem(self, kernel: KernelLike | None = None) -> Problem:
        """Return the sites and their mean targets as a problem."""
        return Problem(self.X, self.Y, kernel or self.problem.kernel, self.problem.degree)

    def exact_evidence(self, kernel: KernelLike | None = None) -> ExactEvidence:
        """Return the evidence for a unit on each site."""
        return ExactEvidence(self.as_problem(kernel), self.repeats)

    def center_evidence(self, centers: Array) -> CenterEvidence:
        """Return the evidence for units on these centres."""
        return CenterEvidence(self.as_problem(), centers, self.repeats)

    def _sorted_rows(self) -> Indices:
        Y = self.problem.Y
        return np.lexsort([(Y / column_scales(Y)).sum(axis=1), Y.argmax(axis=1), self.site])

    def shuffled_rows(self, seed: Seed = 0) -> Indices:
        """Return the problem's rows in a random order that ignores their own."""
        return np.random.default_rng(seed).permutation(self._sorted_rows())

    def measurements(self, tame: bool = False) -> Indices:
        """Return those rows without the copies, and if `tame` without the wild targets."""
        rows = self.shuffled_rows()
        site = self.site[rows]
        kept = self.repeats.freedom[site] > 0
        kept[np.unique(site, return_index=True)[1]] = True
        kept |= kept.mean() > 1 - 3 * NEGLIGIBLE  # so few copies mislead nobody
        return rows[kept & ~(tame & self.is_wild[site])]

    def folds(self, seed: Seed = 0) -> Indices:
        """Return the fold of each of the problem's rows.

        Copies share a fold, or they would predict each other. Separate measurements do not, as
        nobody asks a model about a level that it has never seen.
        """
        rows, of_site = self._sorted_rows(), np.random.default_rng(seed).permutation(len(self))
        site = self.site[rows]
        within_site = np.arange(len(rows)) - np.searchsorted(site, site)
        fold = (of_site[site] + within_site * (self.repeats.freedom[site] > 0)) % FOLDS
        return fold[np.argsort(rows)]
