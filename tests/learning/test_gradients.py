"""Every analytic gradient against finite differences, and the evidence against its definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import null_space

from rbflab import KERNELS, Network, design_matrix
from rbflab.arrays import site_means
from rbflab.learning.descent import error_gradients
from rbflab.learning.evidence import CenterEvidence, ExactEvidence, Repeats
from rbflab.learning.grnn import WeightedMean
from rbflab.learning.problem import Problem
from rbflab.learning.supervised import ProjectedError

WIDTH_SHAPES = [(), (3,), (4, 1), (4, 3)]


def assert_gradient(gradient, function, point):
    point = np.asarray(point, dtype=float)
    steps = 1e-6 * np.eye(point.size).reshape(point.size, *point.shape)
    differences = [(function(point + h) - function(point - h)) / 2e-6 for h in steps]
    assert np.shape(gradient) == point.shape
    assert_allclose(np.ravel(gradient), differences, rtol=2e-5, atol=1e-6)


@pytest.fixture
def data(rng):
    return rng.random((25, 3)) + 50, rng.normal(size=(25, 2)), rng.random((4, 3)) + 50


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", WIDTH_SHAPES)
def test_gradients_of_the_error(rng, data, kernel, shape):
    X, Y, C = data
    values = {"centers": C, "log_width": rng.uniform(-0.3, 0.3, shape)}
    values |= {"weights": rng.normal(size=(4, 2)), "bias": rng.normal(size=2)}

    def network(centers, log_width, weights, bias):
        return Network(centers, np.exp(log_width), weights, bias, kernel)

    gradients = error_gradients(network(**values), X, Y)
    for name, value in values.items():

        def mse(changed, name=name):
            return np.mean((network(**values | {name: changed})(X) - Y) ** 2)

        assert_gradient(getattr(gradients, name), mse, value)


@pytest.mark.parametrize("shape", WIDTH_SHAPES)
@pytest.mark.parametrize("alpha", [0, 0.1])
def test_gradients_with_the_weights_solved_out(rng, data, shape, alpha):
    X, Y, C = data
    problem, log_width = Problem(X, Y, degree=1), rng.uniform(-1, -0.5, shape)
    error = ProjectedError(problem, alpha)
    _, by_centers, by_log_width, _ = error(problem.layer(C, np.exp(log_width)))
    assert_gradient(by_centers, lambda c: error(problem.layer(c, np.exp(log_width)))[0], C)
    assert_gradient(by_log_width, lambda t: error(problem.layer(C, np.exp(t)))[0], log_width)


@pytest.mark.parametrize("kernel", ["gaussian", "matern32", "thin_plate", "linear"])
@pytest.mark.parametrize("exact", [True, False])
def test_evidence(data, kernel, exact):
    X, Y, C = data
    problem, width, alpha = Problem(X, Y, kernel), np.array([0.4, 0.6, 0.9]), 0.2
    evidence = ExactEvidence(problem) if exact else CenterEvidence(problem, C)
    value, by_width, by_alpha = evidence.with_gradient(width, alpha)

    G = design_matrix(X, X if exact else C, width, kernel)
    Z = null_space(np.column_stack([np.ones(25), X - 50])[:, : 1 + 3 * problem.degree].T)
    covariance = Z.T @ ((G if exact else G @ G.T) + alpha * np.eye(25)) @ Z
    targets = Z.T @ Y / np.linalg.norm(Z.T @ Y, axis=0)
    misfits = (targets * np.linalg.solve(covariance, targets)).sum(axis=0)
    assert_allclose(
        value, 2 * np.linalg.slogdet(covariance)[1] + len(targets) * np.log(misfits).sum()
    )
    assert_allclose(evidence.path(width)(np.array([alpha])), value)
    assert_gradient(by_width, lambda t: evidence.with_gradient(np.exp(t), alpha)[0], np.log(width))
    assert_gradient(by_alpha, lambda t: evidence.with_gradient(width, np.exp(t))[0], np.log(alpha))


@pytest.mark.parametrize("criterion", ["squared", "absolute", "log"])
def test_gradient_of_the_grnn_leave_one_out_error(data, criterion):
    X, Y, _ = data
    Y = np.eye(2)[Y.argmax(axis=1)]
    rows, importance, width = np.arange(2, 25), np.array([1.0, 3.0]), np.array([0.2, 0.3, 0.5])

    def error(log_width):
        return WeightedMean(X, Y, np.exp(log_width)).loo_errors(rows, criterion) @ importance

    value, gradient = WeightedMean(X, Y, width).loo_gradient(rows, criterion, importance)
    assert_allclose(value, error(np.log(width)))
    assert_gradient(gradient, error, np.log(width))


@pytest.mark.parametrize("exact", [True, False])
def test_the_evidence_of_sites_is_that_of_their_rows(rng, data, exact):
    (X, _, C), site = data, np.append(np.arange(25), rng.integers(0, 25, 30))
    Y, counts = rng.normal(size=(55, 2)), np.bincount(site)
    means = site_means(Y, site)
    repeats = Repeats(
        counts, site_means((Y - means[site]) ** 2, site) * counts[:, None], counts - 1
    )
    problem = Problem(X, means)
    evidence = ExactEvidence(problem, repeats) if exact else CenterEvidence(problem, C, repeats)
    widths, alphas = np.array([[0.4, 0.6, 0.9], [0.1, 0.2, 0.1]]), np.array([0.2, 0.7])
    widths, alphas = widths[: 1 + exact], alphas[: 1 + exact]

    def of_rows(widths, alphas):
        Gs = [design_matrix(X[site], X[site] if exact else C, width) for width in widths]
        signal = sum((G if exact else G @ G.T) / alpha for G, alpha in zip(Gs, alphas, strict=True))
        Z = null_space(np.ones((1, 55)))
        covariance, targets = Z.T @ signal @ Z + np.eye(54), Z.T @ Y
        misfits = (targets * np.linalg.solve(covariance, targets)).sum(axis=0)
        return 2 * np.linalg.slogdet(covariance)[1] + 54 * np.log(misfits).sum()

    value, by_widths, by_alphas = evidence.of_layers(widths, alphas)
    other = evidence.path(widths[0])(np.array([3.0]))[0]  # the scale of y adds a constant
    assert_allclose(value - other, of_rows(widths, alphas) - of_rows(widths[:1], [3.0]))
    assert_gradient(by_widths, lambda t: of_rows(np.exp(t), alphas), np.log(widths))
    assert_gradient(by_alphas, lambda t: of_rows(widths, np.exp(t)), np.log(alphas))
