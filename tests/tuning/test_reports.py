"""A fitted model's attributes must describe the network that it returns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from rbflab import Network, RBFRegressor, RegularizationNetwork, design_matrix
from rbflab.datasets import make_franke

X, y = make_franke(120, noise=0.03)


def two_scales(n):
    rng = np.random.default_rng(0)
    X = rng.random((n, 2)) * [1, 0]
    spike = np.exp(-(((X[:, 0] - 0.4) / 0.001) ** 2))
    Y = np.column_stack([np.sin(9 * X[:, 0]) + 3 * spike, X[:, 0]])
    return X, Y + rng.normal(0, [0.03, 0.5], (n, 2))


@pytest.mark.parametrize(
    "model",
    [
        RBFRegressor(),
        RBFRegressor(width=0.2, alpha=0),
        RBFRegressor(n_centers=9, width=0.2, alpha=0.1, penalty="smoothness"),
        RBFRegressor("kmeans"),
        RBFRegressor("supervised"),
        RBFRegressor("supervised", 5, width=np.full((5, 1), 0.2)),
        RBFRegressor("random", 6, solver="lms"),
    ],
    ids=lambda model: repr(model)[:60],
)
def test_the_history_ends_at_the_returned_network(model):
    model = clone(model).fit(X, y)
    assert_allclose(model.history_["mse"][-1], np.mean((model.predict(X) - y) ** 2))
    assert_array_equal(model.width_, model.network_.width)
    assert len({len(values) for values in model.history_.values()}) == 1
    if model.centers == "ols":
        assert_array_equal(X[model.history_["index"]], model.network_.centers)
        assert model.n_iter_ == model.n_centers_


def test_a_goal_that_the_penalty_undoes_is_not_reported_as_met():
    model = RBFRegressor("ols", "auto", "thin_plate", 0.2, 0.1, goal=0.002, penalty="smoothness")
    with pytest.warns(ConvergenceWarning, match="above goal"):
        model.fit(X, y)
    assert model.stop_reason_ == "goal missed"


def test_the_layers_are_the_penalised_least_squares_that_they_say(tmp_path):
    X, Y = two_scales(20_000)
    model = RBFRegressor("random").fit(X, Y)
    assert [layer.outputs.tolist() for layer in model.layers_][-3:] == [[0], [0], [1]]
    assert_allclose(model.history_["mse"][-1], np.mean((model.predict(X) - Y) ** 2))
    network, counts = model.network_, [layer.n_centers for layer in model.layers_]
    s = (X[:, None] - network.centers) / network.width
    G = np.exp(-(s**2).sum(axis=2) / 2)
    residuals = G @ network.weights + network.bias - Y
    assert_allclose(model.predict(X) - Y, residuals, atol=1e-8)
    pulls = block_diag(*(np.eye(layer.n_centers) * layer.alpha for layer in model.layers_))
    feeds = np.repeat([np.isin([0, 1], layer.outputs) for layer in model.layers_], counts, axis=0)
    assert_allclose((G.T @ residuals + pulls @ network.weights)[feeds], 0, atol=1e-5)
    assert not network.weights[~feeds].any()
    network.save(tmp_path / "layers")
    assert_array_equal(Network.load(tmp_path / "layers")(X), network(X))


def test_a_layered_regularization_network_equals_its_kriging_system(rng):
    t, queries = np.arange(120.0)[:, None], rng.uniform(0, 120, (9, 1))
    y = (t[:, 0] / 25) ** 2 + np.sin(t[:, 0]) + rng.normal(0, 0.05, 120)
    model = RegularizationNetwork("gaussian").fit(t, y)
    assert len(model.layers_) > 1

    def covariance(a, b):
        return sum(design_matrix(a, b, layer.width) / layer.alpha for layer in model.layers_)

    inverse = np.linalg.inv(
        np.block([[covariance(t, t) + np.eye(120), t * 0 + 1], [t.T * 0 + 1, 0]])
    )
    right, w = np.vstack([covariance(t, queries), np.ones(9)]), inverse[:, :-1] @ y
    variances = covariance(t, t)[0, 0] + 1 - (right * (inverse @ right)).sum(axis=0)
    mean, std = model.predict(queries, return_std=True)
    assert_allclose(mean, w @ right, atol=1e-6)
    assert_allclose(std**2, variances * (y @ w[:-1]) / 119, rtol=1e-5)
    assert_allclose(model.loo_residuals_, -(w / inverse.diagonal())[:-1], atol=1e-6)
