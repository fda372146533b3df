import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbflab import KERNELS, PartitionOfUnity, RegularizationNetwork
from rbflab.datasets import franke, load_xor, make_franke
from rbflab.learning.cover import Cover

X, y = make_franke(1_500)
QUERIES, TRUTH = make_franke(500, seed=1)


def rmse(predictions, truth=TRUTH):
    return np.sqrt(np.mean((predictions - truth) ** 2))


def layout(name, rng):
    along, even = np.linspace(0, 1, 200), rng.random((2_000, 2))
    return {
        "even": even,
        "grid": np.mgrid[0:1:40j, 0:1:40j].reshape(2, -1).T,
        "lines": np.array([(a, b) for b in np.linspace(0, 1, 10) for a in along]),
        "hole": even[np.hypot(*(even - 0.5).T) > 0.2],
        "clusters": np.vstack([even[:200], *(at + 0.01 * even[:300] for at in even[-6:])]),
    }[name]


@parametrize_with_checks([PartitionOfUnity()])
def test_scikit_learn_rules(estimator, check, monkeypatch):
    # The checks use up to ten features. Their few samples fit in one patch, in any dimension.
    monkeypatch.setattr("rbflab.estimators.partition.PATCH_SIZES", dict.fromkeys(range(1, 11), 300))
    check(estimator)


@given(st.integers(1, 3), st.integers(0, 999), st.integers(1, 5))
def test_the_cover_equals_brute_force(d, seed, skew):
    rng = np.random.default_rng(seed)
    points = rng.random((300, d)) ** skew
    cover = Cover(points, 12)
    queries = np.vstack([points, rng.uniform(*cover.box, (100, d)), *cover.box])
    inside = (np.abs(queries[:, None] - cover.middles) < cover.reaches).all(axis=2)
    assert inside.any(axis=1).all()
    assert sorted(zip(*cover.pairs(queries), strict=True)) == list(map(tuple, np.argwhere(inside)))
    assert all(row in cover.nodes[patch] for row, patch in np.argwhere(inside[:300]))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("alpha", [0, 0.1])
def test_one_patch_is_the_regularization_network(kernel, alpha):
    data = np.vstack([X[:25], X[:3]]), np.append(y[:25], y[:3])
    queries = 0.3 + 0.4 * QUERIES
    ours = PartitionOfUnity(kernel, [0.2, 0.3], alpha).fit(*data)
    exact = RegularizationNetwork(kernel, [0.2, 0.3], alpha).fit(*data)
    assert_allclose(ours.predict(queries), exact.predict(queries), atol=1e-9)


@pytest.mark.parametrize("kernel", [*KERNELS, lambda s: 1 / (1 + s**2)])
def test_every_kernel_interpolates_and_has_its_gradient(kernel):
    Y, units = np.column_stack([y, 1e3 * X[:, 0] ** 2]), np.array([1e3, 1e-3])
    model = PartitionOfUnity(kernel, alpha=None).fit(X * units, Y)
    assert (np.abs(model.predict(X * units) - Y) < 1e-6 * np.ptp(Y, axis=0)).all()
    assert rmse(model.predict(QUERIES * units)[:, 0]) < 3e-3
    queries = (1.2 * QUERIES - 0.1) * units  # some lie outside
    steps = [model.predict(queries + h) - model.predict(queries - h) for h in np.diag(1e-5 * units)]
    misses = (model.gradient(queries) * units - np.stack(steps, axis=-1) / 2e-5) / [[1], [1e3]]
    assert np.abs(misses).max() < 2e-3


@pytest.mark.parametrize("name", ["even", "grid", "lines", "hole", "clusters"])
def test_nearly_as_good_as_one_thin_plate_spline(name, rng):
    samples = layout(name, rng)
    model = PartitionOfUnity().fit(samples, franke(samples))
    assert_allclose(model.predict(samples), franke(samples), atol=1e-6)
    assert rmse(model.predict(QUERIES)) < 2 * rmse(
        RBFInterpolator(samples, franke(samples))(QUERIES)
    )


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("degree", [1, 2])
def test_the_tail_is_reproduced(d, degree, rng):
    samples, queries = rng.random((2, 600, d))
    model = PartitionOfUnity(degree=degree).fit(samples, (1 + samples.sum(axis=1)) ** degree)
    assert_allclose(model.predict(queries), (1 + queries.sum(axis=1)) ** degree, atol=1e-7)


def test_the_blend_has_no_seams(rng):
    model = PartitionOfUnity().fit(X, rng.random(len(X)))
    line, step = np.linspace([-0.2, 0.3], [1.2, 0.6], 100_001), np.array([1.4e-5, 3e-6])
    changes = np.diff(model.predict(line))
    slopes = model.gradient(line[:-1] + step / 2) @ step
    assert np.sum(np.abs(changes - slopes) > 1e-6) <= 2  # only where the covered box ends


def test_outside_the_box_the_nearest_value_holds():
    model = PartitionOfUnity().fit(X, y)
    edge = X[:, 0].max() + 0.05 * np.ptp(X[:, 0])
    assert_allclose(model.predict([[2, 0.5], [1e300, 0.5]]), model.predict([[edge, 0.5]])[0])
    assert_array_equal(model.gradient([[9, -9]]), 0)


def test_alpha_smooths(rng):
    noisy = y + 0.05 * rng.normal(size=len(y))
    errors = {
        a: rmse(PartitionOfUnity(alpha=a).fit(X, noisy).predict(QUERIES)) for a in [0, "auto"]
    }
    assert errors["auto"] < 0.45 * errors[0]
    local = PartitionOfUnity("thin_plate", 1.0, 0.01, patch_size=150).fit(X, noisy).predict(QUERIES)
    assert rmse(local, RBFInterpolator(X, noisy, smoothing=0.01)(QUERIES)) < 2e-3
    assert PartitionOfUnity().fit(X, noisy).kernel_ == "thin_plate"


def test_defaults_ignore_units_origins_and_row_order(rng):
    units, origin, order = np.array([1e6, 1e-6]), np.array([1.7e9, 1e-3]), rng.permutation(len(X))
    moved = PartitionOfUnity().fit((X * units + origin)[order], 1e4 * y[order] - 1e6)
    expected = PartitionOfUnity().fit(X, y).predict(QUERIES)
    assert_allclose((moved.predict(QUERIES * units + origin) + 1e6) / 1e4, expected, atol=1e-8)


def test_a_long_thin_map_keeps_its_proportions(rng):
    samples, queries = rng.random((2, 6_000, 2)) * [16, 1]
    heights, truth = (np.sin(5 * points).prod(axis=1) for points in (samples, queries))
    auto, shared = (PartitionOfUnity(width=w).fit(samples, heights) for w in ["auto", "shared"])
    assert rmse(auto.predict(queries), truth) < 1.5 * rmse(shared.predict(queries), truth)


def test_clusters_far_apart(rng):
    offsets = 1e7 * rng.integers(0, 2, (len(X), 1))
    model = PartitionOfUnity(width="shared").fit(X + offsets, y)
    assert rmse(model.predict(QUERIES + 1e7)) < 2e-3


@pytest.mark.parametrize("width", ["auto", "shared"])
@pytest.mark.parametrize("stray", [[1e4, 1e4], [-5e6, -4e5], [-9999, 0.5]])
def test_one_stray_point_spoils_nothing(stray, width):
    model = PartitionOfUnity(width=width).fit(np.vstack([X, stray]), np.append(y, 0.5))
    assert_allclose(model.predict(np.vstack([X, stray])), np.append(y, 0.5), atol=1e-6)
    inner = 0.1 + 0.8 * QUERIES
    assert rmse(model.predict(inner), franke(inner)) < 2e-4


@pytest.mark.parametrize("n", [1, 200])
def test_inputs_that_differ_by_rounding_are_repeats(n):
    samples, targets = np.vstack([X, X[:n] + 1e-12]), np.append(y, y[:n] + 0.02)
    merged = PartitionOfUnity(alpha=None).fit(samples, targets)
    assert_allclose(merged.predict(X[:n]), y[:n] + 0.01, 1e-6)
    with pytest.raises(ValueError, match="nearly coincide"):
        PartitionOfUnity(alpha=0).fit(samples, targets)


def test_degenerate_data():
    def at(query, samples, targets, **parameters):
        return PartitionOfUnity(**parameters).fit(samples, targets).predict([query])[0]

    repeated, t = [[0], [1], [1], [2]], np.linspace(0, 1, 500)
    assert at([0.5], repeated, [0, 1, 1, 0], alpha=0) == pytest.approx(0.608459, abs=1e-6)
    assert at([1], repeated, [0, 1, 3, 0], alpha=None) == pytest.approx(2)
    with pytest.raises(ValueError, match="Rows 1 and 2"):
        at([1], repeated, [0, 1, 3, 0], alpha=0)
    assert at([0.5, 7], [[0, 7], [1, 7], [2, 7]], [0, 1, 2]) == pytest.approx(0.5)
    assert at([0.3, 0.6], load_xor()[0], [100] * 4) == pytest.approx(100)
    assert at([5, 5], [[1, 2]], [3], alpha="auto") == pytest.approx(3)
    line = np.column_stack([t, 3 * t]) + 5e6
    assert at([5e6 + 0.6, 5e6 + 1.2], line, t) == pytest.approx(0.5, abs=1e-3)


def test_no_aliases_and_the_same_on_threads():
    samples, targets = X.copy(), y.copy()
    model = PartitionOfUnity().fit(samples, targets)
    expected = model.predict(QUERIES)
    samples[:], targets[:] = 0, 0
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(QUERIES), expected)
    with ThreadPoolExecutor(2) as pool:
        for again in pool.map(lambda _: clone(model).fit(X, y), range(2)):
            assert_allclose(again.predict(QUERIES), expected, atol=1e-12)


def test_patches_grow_in_number_with_the_samples():
    few, many = (len(PartitionOfUnity().fit(*make_franke(n)).supports_) for n in (2_500, 40_000))
    assert 12 < many / few < 20


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"patch_size": 3}, "patch_size"),
        ({"patch_size": 5_000}, "the limit is"),
        ({"alpha": -1}, "alpha"),
        ({"width": "wide"}, "width"),
        ({"width": np.ones((len(X), 1))}, "one per feature"),
        ({"degree": 0}, "degree 1 or more"),
        ({"degree": 12}, "degree"),
        ({"kernel": "gaussian", "width": 50, "alpha": None}, "smaller width"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        PartitionOfUnity(**parameters).fit(X, y)


def test_bad_data_are_named():
    with pytest.raises(ValueError, match="Use RBFRegressor"):
        PartitionOfUnity().fit(np.hstack([X, X]), y)
    with pytest.raises(ValueError, match="the limit is 10,000,000"):
        PartitionOfUnity().fit(np.zeros((10_000_001, 1)), np.zeros(10_000_001))
    frame = pd.DataFrame(X, columns=["east", "north"])
    with pytest.raises(ValueError, match="same order"):
        PartitionOfUnity().fit(frame, y).predict(frame[["north", "east"]])
