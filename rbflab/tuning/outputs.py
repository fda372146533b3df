"""Outputs of unlike roughness or noise cannot share a width and alpha, so they get their own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from rbflab.arrays import Array, Indices
from rbflab.blocks import one_blas_thread
from rbflab.hidden import HiddenLayer, joined
from rbflab.network import Network
from rbflab.polynomials import Polynomial
from rbflab.tuning.samples import GLIMPSE, Samples
from rbflab.tuning.search import alpha_grid, by_chance, multiples


class Layer(NamedTuple):
    """Some units of a fitted model, which were tuned together, and the outputs that they feed."""

    n_centers: int
    width: Array
    alpha: float
    outputs: Indices


def similar_outputs(samples: Samples) -> list[Indices]:
    """Group the outputs, so that one width and alpha suit each group about as well as any."""
    outputs = np.arange(samples.Y.shape[1])
    if len(outputs) == 1:
        return [outputs]
    evidence, base = (
        samples.tame().with_neighbours(GLIMPSE).exact_evidence("gaussian"),
        samples.base_width(),
    )
    if evidence.Y.shape[1] < 2:
        return [outputs]
    with one_blas_thread:
        paths = [evidence.path(base * m) for m in multiples(evidence.centers, base)]
    scores = np.vstack([path.by_output(alpha_grid(path)[::5]) for path in paths])
    regret = np.zeros((len(scores), len(outputs)))
    regret[:, evidence.informative] = scores - scores.min(axis=0)
    groups = []
    while len(outputs):  # take the setting that suits most of those left
        suits = regret[:, outputs] < by_chance(2)
        best = np.lexsort([(regret[:, outputs] * suits).sum(axis=1), -suits.sum(axis=1)])[0]
        groups.append(outputs[suits[best]])
        outputs = outputs[~suits[best]]
    return sorted(groups, key=min)


def in_order(parts: Sequence[Array], groups: Sequence[Indices]) -> Array:
    """Join the groups' columns, in the order of the outputs."""
    return np.hstack(parts)[:, np.argsort(np.concatenate(groups))]


def side_by_side(networks: Sequence[Network], groups: Sequence[Indices]) -> Network:
    """Return one network that gives each group of outputs as its own network does."""
    if len(networks) == 1:
        return networks[0]
    tail = networks[0].tail
    layer = joined([HiddenLayer(each.centers, each.width, each.kernel) for each in networks])
    weights = in_order([block_diag(*(each.weights for each in networks))], groups)
    coefficients = in_order([each.tail.coefficients for each in networks], groups)
    tail = Polynomial(tail.degree, tail.origin, coefficients)
    return Network(layer.centers, layer.width, weights, tail, layer.kernel)
