"""Give a classifier's hidden layer a logistic output layer, with a cross-validated penalty."""

import numpy as np

from rbflab.arrays import Array, Indices
from rbflab.blocks import one_blas_thread
from rbflab.hidden import HiddenLayer
from rbflab.learning.grnn import doubted
from rbflab.learning.logistic import LogisticLayer, log_loss
from rbflab.learning.problem import Problem
from rbflab.learning.selection import ALL_CANDIDATES, Limits, Selection
from rbflab.network import Network
from rbflab.tuning.outputs import Layer
from rbflab.tuning.samples import FOLDS, Samples, held_out_sets


def with_logistic_layer(
    problem: Problem, network: Network, layers: list[Layer], selected: bool
) -> tuple[Network, float]:
    """Return the network with weights for log odds, and the factor on the layers' alphas.

    If OLS has `selected` the first layer's centres, each fold selects its own.
    """
    alphas = np.repeat([each.alpha for each in layers], [each.n_centers for each in layers])
    # Bound the memory, at the cost of the commonest classes. Their odds are made up for below.
    rows, labels, K = Samples(problem).shuffled_rows(), problem.y.argmax(axis=1), problem.y.shape[1]
    quota = max(ALL_CANDIDATES**2 // len(alphas), 4 * len(alphas)) // K
    by_class = [rows[labels[rows] == k][: max(quota, 1)] for k in range(K)]
    part = problem.subset(np.concatenate(by_class))
    T, targets = part.tail.at(part.X), doubted(part.y, len(part.X))

    def design(training: Indices) -> Array:
        centers, first = network.centers.copy(), layers[0]
        if selected and len(part.X) <= ALL_CANDIDATES:  # with more, selection hardly flatters
            selection = Selection(
                part.subset(training), first.width, first.alpha, first.n_centers, 0
            )
            own = selection.fit(Limits(first.n_centers)).network.centers
            centers[: first.n_centers] = np.resize(own, (first.n_centers, own.shape[1]))
        return HiddenLayer(centers, network.width, network.kernel).matrix(part.X) / np.sqrt(alphas)

    with one_blas_thread:
        trials = []
        for held in held_out_sets(np.arange(len(part.X)) % FOLDS):  # the rows are sorted by class
            G = design(np.flatnonzero(~held))
            trials.append((LogisticLayer(G[~held], T[~held], targets[~held]), G[held], held))
        least, factor = np.inf if trials else 0.0, 1.0
        for trial in 5.0 ** np.arange(2, -8, -1):
            loss = 0.0
            for layer, G, held in trials:
                w, b = layer.fit(trial, tolerance=1e-5)
                loss += log_loss(G @ w + T[held] @ b, targets[held])[0]
            if loss < 0.97 * least:
                least, factor = loss, float(trial)
            elif trial < 0.1 * min(factor, 1):
                break
        w, b = LogisticLayer(network.design_matrix(part.X) / np.sqrt(alphas), T, targets).fit(
            factor
        )
    tail = part.tail.combine(b).plus(np.log(np.bincount(labels) / list(map(len, by_class))))
    return Network(
        network.centers, network.width, w / np.sqrt(alphas)[:, None], tail, network.kernel
    ), factor
