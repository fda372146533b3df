"""What must hold in all the estimators: scikit-learn's rules, invariances and awkward input."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbflab import GRNN, PNN, RBFClassifier, RBFFeatures, RBFRegressor, RegularizationNetwork
from rbflab.datasets import load_xor, make_franke, make_wave, wave

STRATEGIES = ["ols", "random", "kmeans", "supervised"]
REGRESSORS = [RegularizationNetwork(), GRNN(), *map(RBFRegressor, STRATEGIES)]
every_regressor = pytest.mark.parametrize("model", REGRESSORS, ids=repr)
X, y = make_franke(80, noise=0.05)
QUERIES, TRUTH = make_franke(100, seed=1)


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def predict(model, X, y, queries=QUERIES):
    return clone(model).fit(X, y).predict(queries)


@parametrize_with_checks(
    [*REGRESSORS, RBFClassifier(), RBFClassifier("kmeans"), RBFFeatures(), PNN()]
)
def test_scikit_learn_rules(estimator, check):
    check(estimator)


@every_regressor
def test_defaults_ignore_units_origins_and_row_order(model, rng):
    expected = predict(model, X, y)
    assert np.sqrt(np.mean((expected - TRUTH) ** 2)) < 0.11
    units, origin, order = np.array([1e6, 1e-6]), np.array([1.7e9, 1e-3]), rng.permutation(len(X))
    moved = predict(
        model, (X * units + origin)[order], 1e4 * y[order] - 1e6, QUERIES * units + origin
    )
    assert_allclose((moved + 1e6) / 1e4, expected, atol=1e-4)


@every_regressor
def test_the_unit_of_one_output_changes_nothing(model):
    Y = np.column_stack([y, np.sin(3 * X[:, 0]) + 0.1 * np.cos(99 * X[:, 1])])
    assert_allclose(
        predict(model, X, Y * [1e-4, 1e4]) / [1e-4, 1e4], predict(model, X, Y), atol=1e-4
    )


@every_regressor
def test_repeated_rows_do_not_fool_the_tuning(model):
    rows = np.r_[0:80, 0:80:2]
    errors = [rms(predict(model, X[r], y[r]) - TRUTH) for r in (rows, slice(None))]
    assert errors[0] < 1.2 * errors[1]


@every_regressor
def test_degenerate_data(model):
    corners, _ = load_xor()
    assert_allclose(predict(model, corners, [100] * 4), 100)
    assert_allclose(predict(model, [[1, 2]], [3]), 3)
    assert_allclose(predict(model, [[1, 2]] * 3, [1, 2, 6]), 3)
    assert (np.abs(predict(model, [[0, 0], [1, 1]], [0, 1]) - 0.5) < 1).all()
    constant = np.full((100, 1), 0.1)
    padded = predict(model, np.hstack([X, constant[:80]]), y, np.hstack([QUERIES, constant]))
    assert rms(padded - TRUTH) < 0.11


@every_regressor
def test_integers_and_single_precision(model):
    for samples in [(255 * X).astype(np.uint8), (X + 1000).astype(np.float32)]:
        assert_array_equal(
            predict(model, samples, y, samples), predict(model, samples.astype(float), y, samples)
        )


@every_regressor
def test_no_aliases_and_no_global_state(model):
    samples, targets, state = X.copy(), y.copy(), np.random.get_state()  # noqa: NPY002
    fitted = clone(model).fit(samples, targets)
    expected = fitted.predict(QUERIES)
    samples[:], targets[:] = 0, 0
    assert_array_equal(fitted.predict(QUERIES), expected)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(QUERIES), expected)
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(lambda _: predict(model, X, y), range(2)):
            assert_allclose(result, expected, atol=1e-9)
    np.testing.assert_equal(np.random.get_state(), state)  # noqa: NPY002


@every_regressor
def test_a_search_that_runs_out_warns_and_still_answers(model):
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        fitted = clone(model).set_params(max_iter=1).fit(X, y)
    assert fitted.score(QUERIES, TRUTH) > 0.7


@every_regressor
def test_bad_input_is_named(model):
    frame, holed = pd.DataFrame(X, columns=["a", "b"]), np.where(np.arange(80) == 7, np.nan, y)
    for samples, targets, message in [
        (np.column_stack([y, holed]), y, "X contains NaN in row 7"),
        (X, holed, "y contains NaN"),
        (X, y[1:], "inconsistent numbers of samples"),
        (X, ["a"] * 80, "y must be an array of real numbers"),
        (frame.assign(b="text"), y, r"\['b'\] do not hold numbers"),
        (frame.assign(day=pd.Timestamp("2020-01-01")), y, r"\['day'\] do not hold numbers"),
        (X[:0], y[:0], "0 sample"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(model).fit(samples, targets)
    for width in [-1, 0, np.nan, [1, 2, 3], "wide", None]:
        with pytest.raises(ValueError, match="width"):
            clone(model).set_params(width=width).fit(X, y)
    with pytest.raises(ValueError, match="same order"):
        predict(model, frame, y, frame[["b", "a"]])


@pytest.mark.parametrize(
    "parameters",
    [
        {"alpha": -1},
        {"alpha": "tuned"},
        {"centers": "best"},
        {"centers": [[1, 2, 3]]},
        {"n_centers": 0},
        {"n_centers": 2.5},
        {"degree": -2},
        {"goal": np.nan},
        {"kernel": "bump"},
        {"penalty": "l1"},
        {"penalty": "smoothness"},
        {"solver": "lms"},
        {"width": "dmax"},
        {"goal": 0.1, "centers": "kmeans"},
        {"tol": 0.1, "centers": "supervised"},
        {"learning_rate": 0.1},
        {"n_centers": 3, "centers": [[0, 0], [1, 1]]},
        {"learning_rate": 2, "solver": "lms", "centers": "random"},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        RBFRegressor(**parameters).fit(X, y)


@pytest.mark.parametrize("centers", STRATEGIES[1:])
def test_the_seed_decides_the_centres(centers):
    one, again, other = (RBFRegressor(centers, 12, random_state=s).fit(X, y) for s in (1, 1, 2))
    assert_array_equal(one.network_.centers, again.network_.centers)
    assert not np.array_equal(one.network_.centers, other.network_.centers)


@pytest.mark.parametrize("centers", STRATEGIES)
@pytest.mark.parametrize("names", [[1, 2, 3], ["setosa", "b", "a"], [True, False, False]])
def test_any_labels(centers, names):
    flowers, species = load_iris(return_X_y=True)
    labels = np.array(names)[species]
    predictions = predict(RBFClassifier(centers), flowers[::2], labels[::2], flowers[1::2])
    assert predictions.dtype == labels.dtype
    assert np.mean(predictions == labels[1::2]) > 0.9


@pytest.mark.parametrize("centers", STRATEGIES)
def test_features_feed_other_models(centers):
    regression = make_pipeline(RBFFeatures(centers), Ridge(0.01)).fit(X, y)
    assert regression.score(QUERIES, TRUTH) > 0.9
    labels = np.where(y > 0.4, "high", "low")
    classification = make_pipeline(RBFFeatures(centers), LogisticRegression(C=100)).fit(X, labels)
    assert classification.score(QUERIES, np.where(TRUTH > 0.4, "high", "low")) > 0.85


@every_regressor
def test_grid_search_in_a_pipeline_on_two_processes(model):
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{pipeline.steps[1][0]}__width": [0.001, 0.6, 300]}
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(X, y)
    assert list(search.best_params_.values()) == [0.6]


@every_regressor
def test_one_wavy_feature_among_ten_is_found(model, rng):
    samples, queries = rng.random((2, 400, 10))
    targets = np.sin(12 * samples[:, 0]) + 0.1 * rng.normal(size=400)
    assert clone(model).fit(samples, targets).score(queries, np.sin(12 * queries[:, 0])) > 0.95


@every_regressor
@pytest.mark.parametrize("noise", [0, 0.3])
def test_a_discrete_input_measured_many_times(model, rng, noise):
    levels = rng.integers(0, 5, (1000, 1))
    targets = levels[:, 0] % 2 + noise * rng.normal(size=1000)
    assert_allclose(
        predict(model, levels, targets, np.arange(5)[:, None]), [0, 1, 0, 1, 0], atol=0.1
    )


@pytest.mark.parametrize("centers", ["random", "kmeans"])
def test_the_number_of_centres_grows_with_the_detail(centers, rng):
    samples, queries = rng.random((2, 1000, 2))
    model = RBFRegressor(centers).fit(samples, np.sin(25 * samples).prod(axis=1))
    assert model.score(queries, np.sin(25 * queries).prod(axis=1)) > 0.95


@every_regressor
@pytest.mark.parametrize("several", [False, True])
def test_the_gradient_equals_finite_differences(model, several):
    units, origin = np.array([1e3, 1e-3]), np.array([1e6, 1])
    fitted = clone(model).fit(X * units + origin, np.column_stack([y, y**2, -y]) if several else y)
    queries = QUERIES * units + origin
    steps = [
        fitted.predict(queries + h) - fitted.predict(queries - h) for h in np.diag(1e-5 * units)
    ]
    assert_allclose(fitted.gradient(queries) * units, np.stack(steps, axis=-1) / 2e-5, atol=1e-5)


@every_regressor
@settings(max_examples=6)
@given(st.integers(0, 999), st.lists(st.integers(-8, 8), min_size=3, max_size=3), st.integers(0, 5))
def test_invariance_on_random_problems(model, seed, powers, shift):
    rng, (samples, targets) = np.random.default_rng(seed), make_franke(40, noise=0.05, seed=seed)
    *units, y_unit = 10.0 ** np.array(powers)
    order, origin = rng.permutation(40), rng.normal(size=2) * 10**shift
    moved = predict(
        model,
        (samples[order] + origin) * units,
        targets[order] * y_unit,
        (QUERIES + origin) * units,
    )
    assert_allclose(moved / y_unit, predict(model, samples, targets), atol=2e-3)


@every_regressor
@pytest.mark.parametrize("copies", [2, 7])
def test_copying_every_row_does_not_fool_the_tuning(model, copies):
    copied = predict(model, np.tile(X, (copies, 1)), np.tile(y, copies))
    assert rms(copied - TRUTH) < 1.1 * rms(predict(model, X, y) - TRUTH)


@every_regressor
def test_map_coordinates_with_a_shared_width(model):
    model, origin = clone(model).set_params(width="shared"), np.array([5e5, 5.4e6])
    moved = predict(model, 100 * X + origin, y, 100 * QUERIES + origin)
    assert_allclose(moved, predict(model, X, y), atol=1e-4)


@pytest.mark.parametrize("model", [RegularizationNetwork("auto"), RBFRegressor(kernel="auto")])
def test_the_kernel_follows_the_roughness(model, rng):
    x = np.linspace(0, 1, 200)[:, None]
    assert model.fit(x, np.sin(6 * x[:, 0]) + 1e-3 * rng.normal(size=200)).kernel_ == "gaussian"
    assert model.fit(x, rng.normal(size=200).cumsum()).kernel_ in ("matern32", "linear")


@pytest.mark.parametrize("model", [RBFClassifier(), PNN()], ids=repr)
def test_classifiers_ignore_units_and_row_order(model, rng):
    labels, units, order = y > 0.4, np.array([1e6, 1e-6]), rng.permutation(len(X))
    moved = clone(model).fit(((X + 1e3) * units)[order], labels[order])
    expected = clone(model).fit(X, labels).predict_proba(QUERIES)
    assert_allclose(moved.predict_proba((QUERIES + 1e3) * units), expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_what_is_too_large_is_refused():
    many = np.arange(300_000)
    for model, targets in [
        (RBFRegressor(n_centers=20_000), many),
        (RBFRegressor(many[:, None]), many),
        (RBFRegressor(many[:5000, None], width=1, solver="lms"), many),
        (RBFClassifier(), many),
        (PNN(), many),
    ]:
        with pytest.raises(ValueError, match="the limit is"):
            model.fit(many[:, None], targets)
    with pytest.raises(ValueError, match="the limit is"):
        RBFFeatures(many[:, None], width=1).fit_transform(many[:, None])


def test_a_goal_out_of_reach_is_reported(rng):
    with pytest.warns(ConvergenceWarning, match="smaller width"):
        RBFRegressor(width=50, goal=0).fit(rng.random((20, 1)), rng.random(20))


@every_regressor
def test_rows_copied_with_rounding_do_not_fool_the_tuning(model):
    rounded = [np.concatenate([values, values.astype(np.float32)]) for values in (X, y)]
    assert rms(predict(model, *rounded) - TRUTH) < 1.6 * rms(predict(model, X, y) - TRUTH)


@every_regressor
@pytest.mark.parametrize(
    ("copies", "x_jitter", "y_jitter"), [(2, 1e-6, 1e-3), (12, 1e-4, 0), (3, 0, 1e-4)]
)
def test_jittered_copies_do_not_fool_the_tuning(model, rng, copies, x_jitter, y_jitter):
    samples = np.tile(X, (copies, 1)) + x_jitter * rng.normal(size=(80 * copies, 2))
    targets = np.tile(y, copies) + y_jitter * rng.normal(size=80 * copies)
    copied, plain = clone(model).fit(samples, targets), clone(model).fit(X, y)
    assert rms(copied.predict(QUERIES) - TRUTH) < 1.3 * rms(plain.predict(QUERIES) - TRUTH)
    if hasattr(plain, "loo_error_"):
        assert copied.loo_error_ == pytest.approx(plain.loo_error_, rel=0.25)


@pytest.mark.parametrize("seed", [9, 10, 37])
def test_copies_that_mingle_with_their_neighbours(seed, rng):
    X, y = make_wave(40, 0.2, seed)
    copies = np.repeat(X, 5, axis=0) + 1e-4 * rng.normal(size=(200, 1))
    model = RegularizationNetwork().fit(copies, np.repeat(y, 5) + 1e-3 * rng.normal(size=200))
    grid = np.linspace(X.min(), X.max(), 200)[:, None]
    plain = predict(RegularizationNetwork(), X, y, grid)
    assert rms(model.predict(grid) - wave(grid)) < 1.3 * rms(plain - wave(grid))


def test_small_clusters_with_detail_of_their_own_are_not_copies(rng):
    def clustered(n):
        place, within = rng.integers(0, 6, n), rng.random(n)
        return (100.0 * place + within)[:, None], place + 0.2 * np.sin(6 * within)

    queries, truth = clustered(100)
    assert_allclose(predict(RegularizationNetwork(), *clustered(200), queries), truth, atol=0.01)
