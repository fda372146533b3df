"""Kinds of data on which a search for a width goes wrong, each against its known truth."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import ShuffleSplit, cross_val_score

from rbflab import GRNN, PartitionOfUnity, RBFClassifier, RBFRegressor, RegularizationNetwork
from rbflab.datasets import franke, load_xor, make_franke

NETWORKS = [RegularizationNetwork(), RBFRegressor(), RBFRegressor("kmeans")]
networks = pytest.mark.parametrize("model", NETWORKS, ids=repr)
with_grnn = pytest.mark.parametrize("model", [*NETWORKS, GRNN()], ids=repr)


def error(model, X, y, queries, truth):
    return np.sqrt(np.mean((clone(model).fit(X, y).predict(queries) - truth) ** 2, axis=0))


@networks
def test_a_season_on_a_trend(model, rng):
    t, queries = np.arange(300.0)[:, None], rng.uniform(0, 299, (500, 1))
    f = lambda t: (t[:, 0] / 60) ** 2 + np.cos(t[:, 0] / 2)  # noqa: E731
    assert error(model, t, f(t) + rng.normal(0, 0.1, 300), queries, f(queries)) < 0.1


@pytest.mark.parametrize("centers", ["ols", "random"])
def test_a_narrow_dip_in_a_long_table(centers, rng):
    x = rng.random(30_000)
    y = x**2 - 2 * np.exp(-(((x - 0.3) / 0.001) ** 2)) + rng.normal(0, 0.05, len(x))
    model = RBFRegressor(centers).fit(x[:, None], y)
    assert_allclose(model.predict([[0.3], [0.31]]), [-1.91, 0.096], atol=0.15)


@pytest.mark.parametrize("model", [*NETWORKS, PartitionOfUnity()], ids=repr)
def test_unlike_outputs_do_as_well_as_alone(model, rng):
    X, queries = rng.random((2, 250, 1))
    Y, truth = (np.hstack([np.cos(50 * x), x, np.sin(50 * x)]) for x in (X, queries))
    Y += rng.normal(0, [0.03, 0.3, 0.03], Y.shape)
    alone = [error(model, X, Y[:, k], queries, truth[:, k]) for k in range(3)]
    assert (error(model, X, Y, queries, truth) < 1.5 * np.array(alone)).all()


@with_grnn
def test_pure_noise_is_neither_learnt_nor_reported_as_skill(model):
    spreads, reported = [], []
    for rng in map(np.random.default_rng, range(100, 108)):
        y = rng.normal(size=50)
        fitted = clone(model).fit(rng.random((50, 15)), y)
        spreads.append(fitted.predict(rng.random((200, 15))).std())
        reported.append(getattr(fitted, "loo_error_", y.var()) / y.var())
    assert np.mean(spreads) < 0.3
    assert np.mean(reported) > 0.95


@with_grnn
def test_a_wild_input_and_a_constant_column_change_little(model):
    (X, y), (queries, truth) = make_franke(150, noise=0.03), make_franke(300, seed=1)
    spoilt = np.column_stack([X, np.full(150, 5e4)])
    spoilt[3, 1] = 99_999
    shifted = np.column_stack([queries, np.full(300, 6e4)])
    assert error(model, spoilt, y, shifted, truth) < 1.3 * error(model, X, y, queries, truth)


@with_grnn
def test_a_wild_target_does_not_narrow_the_width(model):
    X, y = make_franke(200, noise=0.03)
    widths = [clone(model).fit(X, t).width_ for t in (y, np.append(y[:-1], -10))]
    assert (widths[1] > 0.7 * widths[0]).all()


@networks
def test_four_samples_are_taken_at_face_value(model):
    X, y = load_xor()
    assert error(model, X, y, X, y) < 0.01
    assert RBFClassifier().fit(X, y).score(X, y) == 1


def test_a_rare_class_gets_small_probabilities_where_it_never_occurs(rng):
    X = rng.normal(size=(1_500, 2))
    labels = rng.random(1_500) < 1 / (1 + np.exp(5 + 2.5 * X[:, 1]))
    probabilities = RBFClassifier().fit(X, labels).predict_proba([[0, 1], [0, -2]])[:, 1]
    assert probabilities[0] < 0.01
    assert probabilities[1] == pytest.approx(0.5, abs=0.15)


def test_patches_average_dense_noise_away(rng):
    X, y = make_franke(8_000, noise=0.3)
    queries = rng.random((500, 2))
    pooled, plain = PartitionOfUnity(), PartitionOfUnity(patch_size=32)
    errors = [error(model, X, y, queries, franke(queries)) for model in (pooled, plain)]
    assert errors[0] < 0.7 * errors[1]


def test_a_numeric_width_and_no_kernel_is_the_gaussian(rng):
    x, walk = np.arange(100.0)[:, None], rng.normal(size=100).cumsum()
    assert RegularizationNetwork(width=3).fit(x, walk).kernel_ == "gaussian"
    assert RegularizationNetwork().fit(x, walk).kernel_ != "gaussian"


def test_one_sharp_feature_does_not_switch_off_the_others():
    splits = ShuffleSplit(6, test_size=0.25, random_state=1)
    scores = cross_val_score(RBFClassifier(), *load_iris(return_X_y=True), cv=splits)
    assert scores.mean() > 0.94


@pytest.mark.parametrize("model", [*NETWORKS, RBFRegressor("supervised")], ids=repr)
@pytest.mark.parametrize("n", [4, 5, 6, 7])
def test_a_few_points_on_a_line(model, n):
    x, queries = np.arange(n)[:, None], np.linspace(0, n - 1, 50)[:, None]
    assert error(model, x, 3 * x[:, 0] - 2, queries, 3 * queries[:, 0] - 2) < 0.05
