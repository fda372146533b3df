import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from statsmodels.datasets import engel

from rbflab import GRNN
from rbflab.datasets import load_curve, make_wave
from rbflab.learning.golden import golden_steps
from rbflab.learning.grnn import grnn_loo_error, grnn_predict


def test_the_18_point_curve():
    X, y = load_curve()
    assert_allclose(grnn_predict(X, y, 0.1, [1, 2, 3, 4, 5, 12]), [1, -31, -72, -121, -142, -77])
    expected = [-2.3205570771, 46.9884968281, -131.3468858382]
    assert_allclose(GRNN(0.5).fit(X, y).predict([[1], [-8.5], [4.5]]), expected, rtol=1e-10)
    errors = [GRNN(width, "absolute").fit(X, y).loo_error_ for width in [0.1, 0.5, 1]]
    assert_allclose(errors, [25.583333, 25.629479, 29.540780], atol=1e-6)


def test_the_search_is_not_caught_by_the_false_dip():
    model = GRNN("shared", "absolute").fit(*load_curve())
    assert model.width_ < 0.5
    assert model.loo_error_ < 25.583334


@pytest.mark.parametrize("width", ["shared", "auto"])
def test_engel(width):
    data = engel.load_pandas().data
    model = GRNN(width).fit(data[["income"]], data["foodexp"])
    assert_allclose(model.width_, 134.378, atol=2e-3)
    assert_allclose(model.loo_error_, 14285.73, atol=5e-3)


@given(st.integers(-4, 3), st.integers(0, 7))
def test_a_softmax_at_any_width_and_distance(width_power, distance_power):
    rng = np.random.default_rng(distance_power)
    X, Y = rng.random((30, 2)), rng.random((30, 2))
    queries, width = (
        rng.normal(size=(20, 2)) * 10.0**distance_power,
        np.array([1, 2]) * 10.0**width_power,
    )
    shares = softmax(-(((queries[:, None] - X) / width) ** 2).sum(axis=2) / 2, axis=1)
    assert_allclose(grnn_predict(X, Y, width, queries), shares @ Y, atol=1e-7)


@pytest.mark.parametrize(("criterion", "power"), [("squared", 2), ("absolute", 1)])
@pytest.mark.parametrize("width", [1e-4, 0.05])
def test_leave_one_out_equals_refitting(criterion, power, width):
    X, y = make_wave(30)
    left_out = [grnn_predict(np.delete(X, i), np.delete(y, i), width, X[i])[0] for i in range(30)]
    assert_allclose(grnn_loo_error(X, y, width, criterion), np.mean(np.abs(left_out - y) ** power))


@pytest.mark.parametrize("criterion", ["squared", "absolute"])
@pytest.mark.parametrize("seed", range(3))
def test_the_search_does_as_well_as_a_fine_grid(criterion, seed):
    X, y = make_wave(80, seed=seed)
    grid = min(grnn_loo_error(X, y, width, criterion) for width in np.logspace(-4, 1, 300))
    assert GRNN("shared", criterion).fit(X, y).loo_error_ <= grid * 1.0005


@pytest.mark.parametrize("criterion", ["squared", "absolute"])
def test_an_irrelevant_feature_gets_a_large_width(rng, criterion):
    X = rng.random((1200, 3))
    y = np.sin(6 * X[:, 0]) + 0.1 * rng.normal(size=1200)
    model = GRNN(criterion=criterion).fit(X, y)
    assert model.width_[1:].min() > 8 * model.width_[0]
    assert model.loo_error_ < 0.85 * GRNN("shared", criterion).fit(X, y).loo_error_
    assert_allclose(model.history_["width"][-1], model.width_)
    assert_allclose(model.history_["loo_error"][-1], grnn_loo_error(X, y, model.width_, criterion))
    assert model.loo_error_ >= model.history_["loo_error"][-1]


def test_golden_section_reuses_a_point_and_finds_the_minimum():
    calls = []

    def function(x):
        calls.append(x)
        return np.exp(x) - 3 * x

    steps = list(golden_steps(function, 0, 4, 1e-6))
    assert len(calls) == len(steps) + 1
    lengths = np.array([step.high - step.low for step in steps])
    assert_allclose(lengths[1:] / lengths[:-1], 0.618034, atol=1e-6)
    assert_allclose(steps[-1].best, minimize_scalar(function).x, atol=1e-6)


def test_far_away_several_outputs_and_slope():
    assert GRNN(1).fit([[0], [1]], [10, 20]).predict([[100]]) == 20
    assert_allclose(GRNN().fit([[0], [1]], [[0, 10], [1, 20]]).predict([[0.5]]), [[0.5, 15]])
    x = np.linspace(0, 1, 101)
    assert_allclose(GRNN(0.05).fit(x[:, None], 3 * x).gradient([[0.5]]), [[3]])
