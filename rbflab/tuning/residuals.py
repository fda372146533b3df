"""The multilevel method: while neighbours can predict each other's residuals, add a finer layer.

A first layer has one width, tuned on a subset. It can miss a season on a trend, a narrow peak, or
the detail where samples crowd. Whatever it misses, near samples miss alike.
"""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from rbflab.arrays import Array, Seed, column_scales
from rbflab.hidden import HiddenLayer
from rbflab.learning.output_weights import fit_layer
from rbflab.learning.problem import Problem
from rbflab.learning.selection import LAYER_CENTERS
from rbflab.learning.widths import neighbor_widths
from rbflab.network import Network
from rbflab.tuning.samples import NEGLIGIBLE, Samples
from rbflab.tuning.search import Search, by_chance

MOST_CENTERS = 5_000  # in all the layers together
LEAST_GAIN = 0.05  # of the squared residuals


def finer_layers(samples: Samples, first: Network, seed: Seed) -> list[tuple[HiddenLayer, float]]:
    """Return further layers, each with its alpha. Their centres are samples."""
    # Finding neighbours is quick only in few dimensions.
    part = samples[: max(5_000, 400_000 >> samples.X.shape[1])]
    if len(part) < 3:
        return []
    metric, spread = np.broadcast_to(first.width, part.X.shape[1]), column_scales(samples.problem.Y)
    part.Y = (part.Y + samples.problem.offset - first(part.X).reshape(part.Y.shape)) / spread
    part.repeats = part.repeats._replace(scatter=part.repeats.scatter / spread**2)
    # Rounded, equal distances stay equal whatever the units.
    points = (part.X - part.X[0]) / metric
    points = np.round(points / (np.abs(points).max() or 1.0), 12)
    near = NearestNeighbors(n_neighbors=min(32, len(part) - 1)).fit(points).kneighbors()[1]

    layers: list[tuple[HiddenLayer, float]] = []
    rng, room = np.random.default_rng(seed), MOST_CENTERS - len(first.centers)
    while room > 1 and (pattern := _pattern(part.Y, near)) is not None:
        strength, reach = pattern
        # Draw sites where the pattern is strong, and about four for each neighbourhood there.
        extent = strength.sum() ** 2 / (strength**2).sum()
        count = min(max(int(4 * extent / reach), 32), LAYER_CENTERS, room, len(part))
        drawn = part[
            np.argsort(rng.exponential(size=len(part)) / strength)[: max(5 * count, 2_000)]
        ]
        centers = drawn.X[:count]
        widths = metric * neighbor_widths((centers - centers[0]) / metric, 4)
        search = Search(drawn.center_evidence(centers), metric)
        tuned = min((search.at(m * widths) for m in (2, 1, 0.5)), key=lambda each: each.score)
        layer = samples.problem.layer(centers, tuned.width)
        rest = Problem(part.X, part.Y, layer.kernel, samples.problem.degree)
        residuals = part.Y - fit_layer(rest, layer, tuned.alpha, "weights").network(part.X)
        if not (residuals**2).sum() < (1 - LEAST_GAIN) * (part.Y**2).sum():
            break
        layers.append((layer, tuned.alpha))
        part.Y, room = residuals, room - count
    return layers


def _pattern(residuals: Array, near: Array) -> tuple[Array, int] | None:
    """Return how strong a pattern is at each site and over how many neighbours, if there is one."""
    best, total = None, (residuals**2).sum()
    # A gain must be large for the residuals, more than luck, and not negligible for the targets.
    needed = max(
        total * max(LEAST_GAIN, -np.expm1(-2 * by_chance(0) / residuals.size)),
        (NEGLIGIBLE / 2) ** 2 * residuals.size,
    )
    for reach in 2 ** np.arange(near.shape[1].bit_length()):
        means = sum(residuals[column] for column in near.T[:reach]) / reach
        gain = max(0.0, np.vdot(means, residuals)) ** 2 / (np.vdot(means, means) + 1e-300)
        if gain > needed:
            best, needed = ((means**2).sum(axis=1) + 1e-300, int(reach)), gain
    return best
