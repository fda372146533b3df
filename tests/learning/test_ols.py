from itertools import combinations, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rbflab import RBFClassifier, RBFRegressor, design_matrix
from rbflab.datasets import load_curve, load_five_classes, load_xor, make_franke, make_wave
from rbflab.learning import selection
from rbflab.learning.ols import ols_steps, ols_weights
from rbflab.learning.problem import Problem


def refit(P, Y, T, alpha):
    """Penalised least squares from scratch: the penalised error, the weights and the residuals."""
    A = np.hstack([T, P])
    rows = np.sqrt(alpha) * np.eye(A.shape[1])[T.shape[1] :]
    W = np.linalg.lstsq(np.vstack([A, rows]), np.vstack([Y, np.zeros((len(rows), Y.shape[1]))]))[0]
    residuals = A @ W - Y
    return (residuals**2).sum() + ((rows @ W) ** 2).sum(), W[T.shape[1] :], residuals


def brute_force(P, Y, T, alpha, count):
    chosen = []
    for _ in range(count):
        free = [j for j in range(P.shape[1]) if j not in chosen]
        chosen.append(min(free, key=lambda j: refit(P[:, [*chosen, j]], Y, T, alpha)[0]))
    return chosen


@given(st.integers(0, 999), st.integers(1, 3), st.integers(0, 2), st.sampled_from([0, 1e-6, 0.1]))
def test_every_step_equals_refitting(seed, K, n_tail, alpha):
    rng = np.random.default_rng(seed)
    X, Y = rng.random((40, 2)), rng.normal(size=(40, K))
    P, T = design_matrix(X, X[:30], 0.35), np.column_stack([np.ones(40), X])[:, :n_tail]
    steps = list(islice(ols_steps(P, Y, T, alpha), 18))
    chosen = [step.index for step in steps]
    assert chosen == brute_force(P, Y, T, alpha, 18)
    error, W, residuals = refit(P[:, chosen], Y, T, alpha)
    assert_allclose(ols_weights(steps), W, atol=1e-7 * np.abs(W).max())
    assert_allclose(steps[-1].residuals, residuals, atol=1e-8)
    total = refit(P[:, :0], Y, T, 0)[0] if n_tail else (Y**2).sum()
    assert_allclose(sum(step.error_reduction for step in steps), 1 - error / total)


def test_the_order_holds_for_nearly_dependent_candidates():
    X, y = make_wave(60)
    P = design_matrix(X, X, 0.3)
    steps = list(ols_steps(P, y))
    assert 6 < len(steps) < 15  # the rest are passed over
    assert [s.index for s in steps[:6]] == brute_force(P, y[:, None], np.ones((60, 1)), 0, 6)
    assert (np.diff([step.mse for step in steps]) < 0).all()


def test_the_order_of_a_saved_matlab_network():
    X, y = load_curve()
    P = 0.5 ** (((X - X.T) / 2) ** 2)
    expected = [6, -5, -9, -8, 4, -7, 5, 1, 8, 7, -6, 3, -4, 2, 0, -1, -2, -3]
    assert [X[step.index, 0] for step in ols_steps(P, y, tail=None)] == expected
    assert [X[step.index, 0] for step in ols_steps(P, y)][:3] == [6, -5, 2]


@pytest.mark.parametrize("scale", [1, 3.7, 1e-5])
def test_a_tie_goes_to_the_lowest_index(scale):
    X, y = load_xor()
    assert next(ols_steps(design_matrix(X * scale, X * scale, scale), y)).index == 0


def test_a_copy_of_a_chosen_column_is_passed_over(rng):
    P = rng.random((10, 3))
    assert sorted(step.index for step in ols_steps(np.hstack([P, P]), rng.random(10))) == [0, 1, 2]


def test_five_classes():
    X, y, X_test, y_test = load_five_classes()
    model = RBFClassifier(width=0.3, goal=0.001).fit(X, y)
    assert (model.n_centers_, model.stop_reason_) == (4, "goal")
    assert_allclose(model.history_["mse"][-1], 0.00019, atol=5e-6)
    assert_array_equal(model.predict(X_test), y_test)
    assert_array_equal(model.network_.centers, X[model.history_["index"]])


def test_five_classes_over_all_sets_of_five_centres():
    X, y, X_test, y_test = load_five_classes()
    models = [RBFClassifier(np.array(C), width=0.2, alpha=0).fit(X, y) for C in combinations(X, 5)]
    assert sum(model.history_["mse"][0] <= 0.001 for model in models) == 1885
    assert sum(model.score(X_test, y_test) == 1 for model in models) == 2530


def test_each_stopping_rule():
    X, y = make_franke(150, noise=0.05)

    def fit(**limits):
        return RBFRegressor(width=0.15, alpha=0, **limits).fit(X, y)

    by_count, by_goal, by_tol, by_loo = fit(n_centers=7), fit(goal=0.003), fit(tol=0.05), fit()
    assert (by_count.n_centers_, by_count.stop_reason_) == (7, "n_centers")
    assert by_goal.history_["mse"][-1] <= 0.003 < by_goal.history_["mse"][-2]
    assert_allclose(np.mean((by_goal.predict(X) - y) ** 2), by_goal.history_["mse"][-1])
    explained = by_tol.history_["error_reduction"].cumsum()
    assert explained[-2] <= 0.95 < explained[-1]
    assert_allclose(by_tol.score(X, y), explained[-1])
    assert by_loo.loo_error_ <= 1.001 * by_loo.history_["loo_error"].min()
    assert [m.stop_reason_ for m in (by_goal, by_tol, by_loo)] == ["goal", "tol", "loo"]
    assert fit(goal=0.003, n_centers=3).stop_reason_ == "n_centers"


@pytest.mark.parametrize("alpha", [0, 0.1])
def test_leave_one_out_error_equals_refitting(rng, alpha):
    X, Y = rng.random((30, 2)), rng.random((30, 2))
    X[:5] = X[5:10]
    model = RBFRegressor(n_centers=6, width=0.3, alpha=alpha).fit(X, Y)
    fixed = RBFRegressor(model.network_.centers, width=0.3, alpha=alpha)
    others = [(x != X).any(axis=1) for x in X]
    refitted = [
        fixed.fit(X[rest], Y[rest]).predict([x])[0] for x, rest in zip(X, others, strict=True)
    ]
    assert_allclose(model.loo_error_, np.mean((refitted - Y) ** 2))


def test_a_tuned_width_narrows_until_the_goal_is_met():
    X, y = make_wave(40)
    model = RBFRegressor(goal=0.015).fit(X, y)
    assert model.stop_reason_ == "goal"
    assert np.mean((model.predict(X) - y) ** 2) <= 0.015


@pytest.mark.parametrize("candidates", [500, 900])  # with a subset of the rows, and with all
def test_a_bounded_pool_on_large_data(monkeypatch, candidates):
    monkeypatch.setattr(selection, "ALL_CANDIDATES", candidates)
    X, y = make_franke(3000, noise=0.02)
    model = RBFRegressor(n_centers=40, width=0.15, alpha=1e-3).fit(X, y)
    fixed = RBFRegressor(X[model.history_["index"]], width=0.15, alpha=1e-3).fit(X, y)
    assert_allclose(model.predict(X), fixed.predict(X), atol=1e-9)
    assert model.score(X, y) > 0.99


@pytest.mark.parametrize("degree", [-1, 0, 1])
def test_held_out_errors_equal_selecting_without_those_rows(rng, degree):
    X, Y, held = rng.random((40, 2)), rng.random((40, 2)), np.arange(40) % 4 == 0
    Y /= Y[~held].std(axis=0)
    chooser = selection.Selection(Problem(X, Y, degree=degree), np.array(0.3), 0.01, None, 0)
    chooser.importance = np.ones(2)
    for count, errors in enumerate(islice(chooser.held_out_errors(held), 8), 1):
        model = RBFRegressor("ols", count, width=0.3, alpha=0.01, degree=degree)
        misses = model.fit(X[~held], Y[~held]).predict(X[held]) - Y[held]
        assert_allclose(errors, (misses**2).sum(axis=0))
