import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from rbflab import norm, pairwise_distances

ORDERS = [1, 1.5, 2, 3, np.inf]
vectors = st.lists(st.floats(-1e6, 1e6, allow_subnormal=False), min_size=3, max_size=3).map(
    np.array
)


@given(vectors, vectors, st.floats(-100, 100), st.sampled_from(ORDERS))
def test_norm_axioms(u, v, a, p):
    assert (norm(u, p) > 0) == u.any()
    assert_allclose(norm(a * u, p), abs(a) * norm(u, p), rtol=1e-12, atol=1e-300)
    assert norm(u + v, p) <= (norm(u, p) + norm(v, p)) * (1 + 1e-12)


def test_norm_neither_overflows_nor_underflows():
    assert_allclose(norm([3e200, 4e200]), 5e200)
    assert_allclose(norm([3e-200, 4e-200]), 5e-200)
    assert_allclose(norm([1000, 1], p=500), 1000)


def test_weighted_norm():
    assert_allclose(norm([[30, 0.4], [0, 0]], width=[10, 0.1]), [5, 0])


@pytest.mark.parametrize("p", [0.5, 0, -np.inf, np.nan, "2"])
def test_what_is_not_a_norm_is_refused(p):
    with pytest.raises(ValueError, match="p must be 1 or more"):
        norm([1, 2], p)
    with pytest.raises(ValueError, match="p must be 1 or more"):
        pairwise_distances([1, 2], p=p)


@pytest.mark.parametrize("p", ORDERS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 5, 3), (2500, 600, 2)])
def test_distances_equal_scipy(rng, p, shape):
    N, M, d = shape
    X, C, width = rng.normal(size=(N, d)), rng.normal(size=(M, d)), rng.uniform(0.5, 2, d)
    expected = cdist(X / width, C / width, "minkowski", p=p)
    assert_allclose(pairwise_distances(X, C, p, width), expected, rtol=1e-11)


@pytest.mark.parametrize("p", [1, 2])
def test_width_per_centre(rng, p):
    X, C, width = rng.random((9, 3)), rng.random((3, 3)), np.array([[1.0], [2], [4]])
    expected = cdist(X, C, "minkowski", p=p) / width.T
    assert_allclose(pairwise_distances(X, C, p, width), expected)


@given(st.integers(0, 12), st.integers(1, 200), st.integers(1, 6))
def test_no_cancellation_however_the_points_cluster(power, moved, d):
    X = np.random.default_rng(moved).random((200, d))
    X[:moved] += 10.0**power
    assert_allclose(pairwise_distances(X, width=0.3), cdist(X, X) / 0.3, rtol=1e-11, atol=0)


def test_unix_times():
    assert pairwise_distances([1.7e9, 1.7e9 + 1])[0, 1] == 1


def test_small_integers_do_not_wrap():
    assert pairwise_distances(np.array([[0], [200]], dtype=np.uint8))[0, 1] == 200


@given(st.integers(0, 999), st.integers(0, 9))
def test_a_width_for_each_centre_and_feature(seed, power):
    rng = np.random.default_rng(seed)
    centers, width = 10.0**power * rng.random((7, 3)), 10 ** rng.uniform(-3, 3, (7, 3))
    X = np.vstack([centers, centers + width * rng.normal(size=(7, 3))])
    expected = np.linalg.norm((X[:, None] - centers) / width, axis=2)
    assert_allclose(pairwise_distances(X, centers, width=width), expected, rtol=1e-11)
