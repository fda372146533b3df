"""Turn a one-hot network's outputs into probabilities (Chapter 14).

Least-squares outputs estimate the class probabilities, but stray outside [0, 1]. So take

    P(class l | x) = softmax(sharpness * f(x))_l,

which keeps the largest output the largest. The sharpness minimises the log loss of leave-one-out
outputs: the training outputs themselves are too good, and would make the model overconfident.
"""

import numpy as np
from scipy.optimize import minimize_scalar

from rbflab.blocks import one_blas_thread
from rbflab.learning.grnn import doubted
from rbflab.learning.logistic import log_loss
from rbflab.learning.problem import Problem
from rbflab.learning.ridge import Ridge
from rbflab.network import Network


def fit_sharpness(problem: Problem, network: Network, alpha: float) -> float:
    """Return the sharpness for a network that was fitted to the one-hot targets of `problem`."""
    with one_blas_thread:
        ridge = Ridge(network.design_matrix(problem.X), problem.tail.at(problem.X))
        fitted, leverages = ridge.fit(problem.Y, alpha)
    residuals = (fitted - problem.Y) / (1 - leverages).clip(min=1e-13)[:, None]
    outputs = problem.y + residuals.clip(-2, 2)  # one wild extrapolation must not decide alone
    targets = doubted(problem.y, len(problem.y))

    def loss(log_sharpness: float) -> float:
        return log_loss(np.exp(log_sharpness) * outputs, targets)[0]

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 6), method="bounded").x))
