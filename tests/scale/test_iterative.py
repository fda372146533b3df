import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator

from rbflab import RegularizationNetwork, design_matrix
from rbflab.datasets import franke, make_franke
from rbflab.scale import iterative

QUERIES, _ = make_franke(200, seed=1)


@pytest.fixture
def outcomes(monkeypatch):
    """Send small systems to conjugate gradients, and record whether they converged.

    A failure shows only in this record, because a factorisation then gives the right answer.
    """
    found, solve = [], iterative.conjugate_gradients

    def recording(A, Y, X):
        found.append((W := solve(A, Y, X)) is not None)
        if W is not None:
            residuals = np.tril(A) @ W + np.tril(A, -1).T @ W - Y
            assert (np.linalg.norm(residuals, axis=0) <= 1e-7 * np.linalg.norm(Y, axis=0)).all()
        return W

    monkeypatch.setattr(iterative, "LEAST_SAMPLES", 400)
    monkeypatch.setattr(iterative, "SAMPLES_PER_STEP", 8)
    monkeypatch.setattr(iterative, "conjugate_gradients", recording)
    return found


@pytest.mark.parametrize("alpha", [0, 0.01])
@pytest.mark.parametrize("kernel", ["thin_plate", "cubic", "linear"])
def test_iteration_equals_scipy(kernel, alpha, outcomes):
    X, y = make_franke(1_200, noise=0.01)
    Y = np.column_stack([y, 1e6 * X[:, 0] ** 2, np.ones(len(X))])
    ours = RegularizationNetwork(kernel, 1.0, alpha).fit(X, Y).predict(QUERIES)
    peer = RBFInterpolator(X, Y, smoothing=alpha, kernel=kernel.replace("plate", "plate_spline"))
    assert outcomes == [True]
    assert_allclose(ours / [1, 1e6, 1], peer(QUERIES) / [1, 1e6, 1], atol=1e-7)


@pytest.mark.parametrize("N", [4_000, 5_000])
def test_a_few_dozen_steps_suffice(N, outcomes, monkeypatch):
    monkeypatch.setattr(iterative, "SAMPLES_PER_STEP", N // 40)
    X, y = make_franke(100_000)
    model = RegularizationNetwork("thin_plate", 1.0, 0).fit(X[:N], y[:N])
    assert outcomes == [True]
    assert_allclose(model.predict(X[:N]), y[:N], atol=1e-7)


def test_survey_lines_whose_neighbours_cannot_fix_a_tail(outcomes):
    X = np.mgrid[0:1:300j, 0:1:4j].reshape(2, -1).T
    ours = RegularizationNetwork("thin_plate", 1.0, 0).fit(X, franke(X))
    assert outcomes == [True]
    assert_allclose(ours.predict(QUERIES), RBFInterpolator(X, franke(X))(QUERIES), atol=1e-7)


def test_a_factorisation_takes_over_when_iteration_is_slow(outcomes):
    X, y = make_franke(600, noise=0.1)
    ours = RegularizationNetwork(width=0.1, alpha=1e-7, degree=-1).fit(X, y)
    w = np.linalg.solve(design_matrix(X, X, 0.1) + 1e-7 * np.eye(600), y)
    assert outcomes == [False]
    assert_allclose(ours.predict(QUERIES), design_matrix(QUERIES, X, 0.1) @ w, atol=1e-5)


def test_an_indefinite_kernel_is_not_iterated(outcomes):
    X, y = make_franke(500)
    model = RegularizationNetwork(lambda s: s, 1.0, 0).fit(X, y)
    assert outcomes == [False]
    assert_allclose(model.predict(X), y, atol=1e-8)
