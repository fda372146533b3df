"""Give a classifier's hidden layer a logistic output layer, with a cross-validated penalty."""

import numpy as np

from rbflab.arrays import Array
from rbflab.blocks import one_blas_thread
from rbflab.learning.grnn import doubted
from rbflab.learning.logistic import log_loss, logistic_weights
from rbflab.learning.problem import Problem
from rbflab.learning.ridge import Ridge
from rbflab.learning.selection import ALL_CANDIDATES
from rbflab.network import Network
from rbflab.tuning.samples import FOLDS, Samples, held_out_sets


def with_logistic_layer(problem: Problem, network: Network, alphas: Array) -> tuple[Network, float]:
    """Return the network with weights for log odds, and the factor on the units' `alphas`."""
    samples, K = Samples(problem), problem.Y.shape[1]
    # Bound the memory, at the cost of the commonest classes. Their odds are made up for below.
    rows, labels = samples.shuffled_rows(), problem.y.argmax(axis=1)
    quota = max(ALL_CANDIDATES**2 // len(alphas), 4 * len(alphas)) // K
    by_class = [rows[labels[rows] == k][:quota] for k in range(K)]
    rows = np.concatenate(by_class)
    X, targets = problem.X[rows], doubted(problem.y[rows], len(rows))
    fold = np.concatenate([np.arange(len(each)) for each in by_class])

    tail, units = problem.subset(rows).tail, alphas**-0.5
    G, T = network.design_matrix(X) * units, tail.at(X)
    with one_blas_thread:
        ridge = Ridge(G, T)
        felt = ridge.eigenvalues > 1e-5  # the others are too weak for any penalty that is tried
        A = np.hstack([T, (ridge.U * np.sqrt(ridge.eigenvalues))[:, felt]])
        penalised = np.arange(A.shape[1]) >= T.shape[1]
        folds = held_out_sets(fold % FOLDS)
        weights = [np.zeros((A.shape[1], K))] * len(folds)
        least, factor, start = np.inf, 1.0, np.zeros((A.shape[1], K))
        for trial in 4.0 ** np.arange(1, -8, -1):
            weights = [
                logistic_weights(A[~held], targets[~held], trial * penalised, W)
                for held, W in zip(folds, weights, strict=True)
            ]
            loss = sum(
                log_loss(A[held] @ W, targets[held])[0]
                for held, W in zip(folds, weights, strict=True)
            )
            if not loss < least - 0.1 or not folds:
                break
            least, factor, start = loss, trial, np.mean(weights, axis=0)
        b, v = np.vsplit(logistic_weights(A, targets, factor * penalised, start), [T.shape[1]])
    w = ridge.V[:, felt] @ v
    odds = np.log(np.bincount(labels) / list(map(len, by_class)))
    polynomial = tail.combine(b - T.T @ (G @ w)).plus(odds)
    return Network(
        network.centers, network.width, units[:, None] * w, polynomial, network.kernel
    ), factor
