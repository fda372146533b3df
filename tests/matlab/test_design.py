import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbflab import matlab as m
from rbflab.datasets import load_curve, load_five_classes

pytestmark = pytest.mark.filterwarnings("error")
x, y = load_curve()[0].ravel(), load_curve()[1]
DESIGNS = [m.newrb, m.newrbe, m.newgrnn, m.newpnn]


def test_newrb_repeats_a_saved_network():
    net, tr = m.newrb(x, y, 0, 2)
    order = [6, -5, -9, -8, 4, -7, 5, 1, 8, 7, -6, 3, -4, 2, 0, -1, -2, -3]
    assert_array_equal(net.centers.ravel(), order)
    assert_array_equal(tr.epoch, range(19))
    assert_allclose(tr.perf[1:6], [3425.52, 1369.85, 1064.98, 182.089, 107.264], rtol=5e-6)
    assert_allclose(net(x), [y], atol=1e-8)
    assert_allclose(net.b[0], np.full((18, 1), np.sqrt(np.log(2)) / 2), rtol=1e-15)


def test_newrb_on_five_classes():
    X, classes, _, _ = load_five_classes()
    net = m.newrb(X.T, m.ind2vec(classes), 0.001, 1)
    assert_array_equal(net.IW, X[np.array([13, 14, 10, 1, 9, 6]) - 1])


def test_newrb_equals_refitting_from_scratch(rng):
    P, T = rng.random((2, 40)), rng.normal(size=(3, 40)) * [[1], [10], [0.1]] + 1
    G, chosen, errors = 0.5 ** ((m.dist(P) / 0.3) ** 2), [], []

    def squared_residuals(A):
        return ((A @ np.linalg.lstsq(A, T.T)[0] - T.T) ** 2).sum(axis=0)

    for _ in range(15):
        before = squared_residuals(G[:, chosen])
        gains = [
            (before - squared_residuals(G[:, [*chosen, j]])) / (T**2).sum(axis=1) for j in range(40)
        ]
        chosen.append(np.square(gains).sum(axis=1).argmax())
        errors.append(
            squared_residuals(np.column_stack([G[:, chosen], np.ones(40)])).sum() / T.size
        )
    net = m.newrb(P, T, 0, 0.3, 15)
    assert_array_equal(net.IW, P.T[chosen])
    assert_allclose(net.tr.perf[1:], errors)
    assert_allclose(np.mean((net(P) - T) ** 2), errors[-1])


def test_what_newrb_prints(capsys):
    P = np.arange(-150, 151) / 100
    m.newrb(P, P**2 - 2)
    assert capsys.readouterr().out.startswith("NEWRB, neurons = 0, MSE = 0.456005\n")
    m.newrb(x, y, 0, 2, 3.0, 1)
    assert capsys.readouterr().out.splitlines()[1:] == [
        "NEWRB, neurons = 2, MSE = 1369.85",
        "NEWRB, neurons = 3, MSE = 1064.98",
    ]
    m.newrb(x, y, DF=np.inf)
    assert capsys.readouterr().out == ""


def test_the_goal_is_first_tested_at_two_neurons():
    assert len(m.newrb(x, y, 1e9).IW) == 2
    assert len(m.newrb(x, y, 1e9, MN=1).IW) == 1


@pytest.mark.parametrize("design", [m.newrb, m.newrbe])
@pytest.mark.parametrize(("P", "T"), [(5, 3), ([1, 2, 3], [0, 0, 0]), ([1, 2, 2], [7, 8, 8])])
def test_degenerate_data(design, P, T):
    assert_allclose(design(P, T)(P), np.atleast_2d(T), atol=1e-12)


def test_newrbe_gives_the_basic_solution():
    net = m.newrbe([1, 2, 3], [2, 4.1, 5.9])
    assert np.count_nonzero(np.append(net.LW, net.b[1])) == 3
    assert net(1.5).item() in (pytest.approx(2.805434), pytest.approx(2.675507))


def test_newgrnn():
    net = m.newgrnn([1, 2, 3], [2, 4.1, 5.9])
    assert_allclose(m.sim(net, [1.5, 2.5, 1e4]), [[3.366667, 4.666667, 5.9]], atol=1e-6)


def test_newpnn():
    net = m.newpnn(range(1, 8), m.ind2vec([1, 2, 3, 2, 2, 3, 1]))
    assert_array_equal(m.vec2ind(net([1, 2, 3, 4, 5, 6, 7])), [[1, 2, 3, 2, 2, 3, 1]])
    assert_array_equal(m.vec2ind(net([1.5, 2.5, 3.5, 6.5])), [[1, 2, 2, 1]])  # ties
    assert m.vec2ind(m.newpnn([0, 1], m.ind2vec([1, 2]))(500)) == 2
    with pytest.raises(ValueError, match="ind2vec"):
        m.newpnn([1, 2, 3], [1, 2, 2])


@pytest.mark.parametrize("design", DESIGNS)
def test_the_weights_rebuild_the_net(rng, design):
    P, T, queries = rng.random((2, 12)), m.ind2vec(np.arange(12) % 3 + 1), rng.random((2, 7))
    net = pickle.loads(pickle.dumps(design(P, T, spread=0.3)))
    hidden = m.radbas(m.netprod([m.dist(net.IW, queries), net.b[0]]))
    if design is m.newgrnn:
        expected = m.normprod(net.LW, hidden)
    elif design is m.newpnn:
        expected = m.compet(m.dotprod(net.LW, hidden))
    else:
        expected = m.netsum([m.dotprod(net.LW, hidden), net.b[1]])
    assert_allclose(m.sim(net, queries), expected, atol=1e-9)


@pytest.mark.parametrize("design", DESIGNS)
def test_slips_are_named(design):
    with pytest.warns(UserWarning, match="one sample with 4 features"):
        design([[0], [1], [2], [3]], [[0], [1], [0], [1]])
    with pytest.raises(ValueError, match=r"2 sample\(s\) but 5 target\(s\).*Transpose P"):
        design(np.ones((5, 2)), np.ones(5))
    T = m.ind2vec([1, 2] * 10)
    with pytest.raises(ValueError, match="spread must be positive"):
        design(range(20), T, spread=0)
    with pytest.raises(ValueError, match="Make it 2x1"):
        design([[0, 1], [0, 1]], np.eye(2), spread=1)([0.5, 0.5])
    for spacing in 1e-4, 1e3:
        with pytest.warns(UserWarning, match="try spread=") as caught:
            design(spacing * np.arange(20), T)
        assert [warning.filename for warning in caught] == [__file__]


def advised(design, P, T, spread):
    """Return the net, and the spread that a warning suggests, if any."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        net = design(P, T, spread=spread)
    return net, float(str(caught[0].message).split("=")[-1][:-1]) if caught else None


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(
    ("design", "spread"), [(m.newrb, 1e-8), (m.newrbe, 1e-8), *((d, 1e4) for d in DESIGNS[:3])]
)
def test_the_advice_helps_on_new_samples(rng, design, copies, spread):
    def f(P):
        return np.sin(5 * P[0]) + P[1] ** 2

    P = np.repeat(rng.random((2, 50)), copies, axis=1) + 1e-5 * rng.normal(size=(2, 50 * copies))
    T, queries = f(P) + 0.03 * rng.normal(size=50 * copies), rng.random((2, 300))
    before, advice = advised(design, P, T, spread)
    after, more_advice = advised(design, P, T, advice)
    errors = [np.mean((net(queries) - f(queries)) ** 2) for net in (before, after)]
    assert errors[1] < 0.5 * errors[0]
    assert errors[1] < 0.15 * f(queries).var()
    assert more_advice is None


@pytest.mark.parametrize("design", DESIGNS)
def test_the_default_spread_on_closely_spaced_samples(design):
    P, queries = 1e-4 * np.arange(40), 1e-4 * (np.arange(39) + 0.25)
    T, truth = (m.ind2vec(1 + (np.sin(3000 * p + 0.2) > 0)) for p in (P, queries))
    if design is not m.newpnn:
        T, truth = np.sin(3000 * P), np.sin(3000 * queries)
    net, _ = advised(design, P, T, advised(design, P, T, 1.0)[1])
    assert np.mean((net(queries) - truth) ** 2) < 0.06


def test_a_wide_spread_that_smooths_well_is_left_alone(rng):
    P = rng.random((4, 150))
    net, advice = advised(m.newrbe, P, P.sum(axis=0) + 0.1 * rng.normal(size=150), 1e4)
    assert np.mean((net(P) - P.sum(axis=0)) ** 2) < 0.002
    assert advice is None


@pytest.mark.parametrize("design", [m.newrb, m.newrbe])
def test_what_cannot_be_fitted(rng, design):
    with pytest.warns(UserWarning, match="rounding errors"):
        design(np.linspace(0, 10, 100), rng.random(100))
    with pytest.raises(ValueError, match="RBFRegressor"):
        design(np.arange(300_000), np.arange(300_000))
