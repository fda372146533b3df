"""Seeded families of problems. Each function takes a generator, a number of rows, and a shape."""

import numpy as np
from sklearn import datasets

from benchmarks.battery.case import Case, split
from rbflab.datasets import franke

TEST_ROWS = 2_000


def _measure(rng, f, X, X_test, noise):
    y, truth = f(X), f(X_test)
    noisy = [values + noise * rng.standard_normal(values.shape) for values in (y, truth)]
    return Case(X, noisy[0], X_test, noisy[1], truth)


def _sampled(rng, f, draw, n, noise):
    X, X_test = np.split(draw(n + TEST_ROWS), [n])
    return _measure(rng, f, X, X_test, noise)


def _cube(rng, d):
    return lambda n: rng.random((n, d))


def _smooth(rng, d, frequency=3.0):
    """Return a random sum of waves, with a standard deviation of about 1."""
    directions, phases = rng.normal(0, frequency / d**0.5, (d, 8)), rng.uniform(0, 7, 8)
    return lambda X: np.sin(X @ directions + phases).sum(axis=1) / 2


def _labelled(rng, probabilities, X, n):
    y = (rng.random((len(X), 1)) > probabilities.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return split(X, y, labels=True, n_train=n)


def linear(rng, n, d, noise):
    slopes, units = rng.standard_normal(d) / d**0.5, 10 ** rng.uniform(-2, 3, d)
    return _sampled(
        rng, lambda X: X / units @ slopes, lambda n: units * rng.normal(size=(n, d)), n, noise
    )


def wide(rng, n, d, rank):
    """More features than rows, as in spectra: a few causes lie behind them all."""
    loadings, slopes = rng.standard_normal((rank, d)), rng.standard_normal(d) / (d * rank) ** 0.5

    def draw(n):
        return rng.standard_normal((n, rank)) @ loadings + rng.standard_normal((n, d))

    return _sampled(rng, lambda X: X @ slopes, draw, n, 0.1)


def season(rng, n, cycles, size, noise):
    def f(t):
        phase = 2 * np.pi * cycles * t[:, 0] / n
        return 10 * (t[:, 0] / n) ** 1.5 + size * (np.sin(phase) + 0.3 * np.cos(2 * phase))

    return _measure(
        rng, f, np.arange(float(n))[:, None], rng.uniform(0, n - 1, (TEST_ROWS, 1)), noise
    )


def peaks(rng, n, d, count, width):
    places, heights = rng.uniform(0.1, 0.9, (count, d)), rng.uniform(1, 3, count)

    def f(X):
        squared = ((X[:, None] - places) ** 2).sum(axis=2)
        return np.sin(3 * X[:, 0]) + np.exp(-squared / 2 / width**2) @ heights

    return _measure(rng, f, rng.random((n, d)), rng.random((max(n // 2, TEST_ROWS), d)), 0.05)


def clusters(rng, n, d, count, radius):
    places, levels, ripple = (
        rng.random((count, d)),
        rng.normal(size=count),
        _smooth(rng, d, 1 / radius),
    )

    def f(X):
        return levels[((X[:, None] - places) ** 2).sum(axis=2).argmin(axis=1)] + 0.3 * ripple(X)

    def draw(n):
        return places[rng.integers(count, size=n)] + radius * rng.normal(size=(n, d))

    return _sampled(rng, f, draw, n, 0.05)


def levels(rng, n, d, count, noise):
    table = rng.standard_normal([count] * d)
    return _sampled(
        rng,
        lambda X: table[tuple(X.T.astype(int))],
        lambda n: 1.0 * rng.integers(count, size=(n, d)),
        n,
        noise,
    )


def replicates(rng, n, d, times, jitter):
    X = np.repeat(rng.random((n // times, d)), times, axis=0)
    X += jitter * rng.standard_normal(X.shape)
    return _measure(rng, _smooth(rng, d, 5), X, rng.random((TEST_ROWS, d)), 0.15)


def copies(rng, n, d, share, jitter):
    """A share of the rows merely repeat others, noise and all."""
    case = _sampled(rng, _smooth(rng, d, 4), _cube(rng, d), kept := int(n * (1 - share)), 0.3)
    rows = np.append(np.arange(kept), rng.integers(kept, size=n - kept))
    X, y = (
        values[rows] + jitter * rng.normal(size=values[rows].shape) for values in (case.X, case.y)
    )
    return Case(X, y, case.X_test, case.y_test, case.truth)


def zeros(rng, n, d, share, jump):
    def f(X):
        return jump * (X[:, 0] == 0) + np.sqrt(X).sum(axis=1)

    return _sampled(
        rng, f, lambda n: rng.exponential(size=(n, d)) * (rng.random((n, d)) > share), n, 0.3
    )


def decades(rng, n, d, count, noise):
    def f(X):
        return np.tanh(3 * np.log10(X[:, 0]) / count) * 3 + 0.3 * np.log10(X).sum(axis=1)

    return _sampled(rng, f, lambda n: 10 ** (count * (rng.random((n, d)) - 0.5)), n, noise)


def wild(rng, n, d, where, value):
    case = _sampled(rng, _smooth(rng, d, 5), _cube(rng, d), n, 0.1)
    getattr(case, where).flat[n // 2] = value
    return case


def noise(rng, n, d):
    return _sampled(rng, lambda X: np.zeros(len(X)), lambda n: rng.normal(size=(n, d)), n, 1.0)


def simulation(rng, n, d, shape):
    f = {
        "waves": _smooth(rng, d),
        "bowl": lambda X: ((X - 0.4) ** 2).sum(axis=1),
        "growth": lambda X: np.exp(6 * X.mean(axis=1)),
        "kink": lambda X: np.abs(X[:, 0] - 0.45) + X[:, -1],
        "step": lambda X: (X.mean(axis=1) > 0.5) + X[:, 0],
        "pole": lambda X: 1 / (0.05 + X.mean(axis=1)),
    }[shape]
    return _sampled(rng, f, _cube(rng, d), n, 0.0)


def outputs(rng, n, d, frequencies, noises):
    parts = [_smooth(rng, d, frequency) for frequency in frequencies]
    return _sampled(
        rng, lambda X: np.column_stack([f(X) for f in parts]), _cube(rng, d), n, np.array(noises)
    )


def tracks(rng, n, count, crossing, noise):
    along, line = (
        np.tile(np.linspace(0, 1, n // count), count),
        np.repeat(np.arange(count), n // count),
    )
    X = np.column_stack([along, line / (count - 1) + rng.normal(0, 1e-4, len(line))])
    if crossing:
        X[line % 2 == 1] = X[line % 2 == 1, ::-1]
    return _measure(rng, franke, X, rng.uniform(0.05, 0.95, (TEST_ROWS, 2)), noise)


def idle(rng, n, d, frequency, noise):
    """One feature matters, and the others do not."""
    return _sampled(rng, lambda X: np.sin(frequency * X[:, 0]), _cube(rng, d), n, noise)


def uneven_noise(rng, n, d, kind):
    f, X = _smooth(rng, d), rng.random((n + TEST_ROWS, d))
    y = {
        "tails": lambda: f(X) + 0.2 * rng.standard_t(2.5, len(X)),
        "growing": lambda: f(X) + X[:, 0] ** 2 * rng.normal(size=len(X)),
        "counts": lambda: rng.poisson(np.exp(f(X))).astype(float),
    }[kind]()
    return Case(X[:n], y[:n], X[n:], y[n:], (np.exp(f(X)) if kind == "counts" else f(X))[n:])


def generated(rng, n, name, options):
    """One of scikit-learn's generators."""
    make = getattr(datasets, f"make_{name}")
    X, y = make(n_samples=n + TEST_ROWS, random_state=int(rng.integers(2**31)), **options)
    return split(X, y, labels=y.dtype.kind == "i" or name == "hastie_10_2", n_train=n)


def rare(rng, n, d, shares, distance):
    y = rng.choice(len(shares), n + TEST_ROWS, p=shares)
    places = distance * rng.standard_normal((len(shares), d)) / d**0.5
    return split(places[y] + rng.standard_normal((len(y), d)), y, labels=True, n_train=n)


def logistic(rng, n, d, count, strength):
    X = rng.standard_normal((n + TEST_ROWS, d))
    odds = np.exp(X @ rng.normal(0, strength / d**0.5, (d, count)))
    return _labelled(rng, odds / odds.sum(axis=1, keepdims=True), X, n)


def categories(rng, n, d, count, doubt):
    X, table = rng.integers(count, size=(n + TEST_ROWS, d)), rng.permutation(count**d) % 2
    p = np.abs(table.reshape([count] * d)[tuple(X.T)] - doubt)
    return _labelled(rng, np.column_stack([p, 1 - p]), X, n)


def chequers(rng, n, d, count):
    X = rng.random((n + TEST_ROWS, d))
    return split(X, (count * X[:, :2]).astype(int).sum(axis=1) % 2, labels=True, n_train=n)


# The arguments of each family's problems. They go to the two halves by turns.
# fmt: off
FAMILIES = {
    linear: [(10, 1, 0.3), (12, 2, 0.2), (40, 8, 0.3), (60, 12, 0.1), (400, 40, 0.1),
             (300, 25, 0.5), (2_000, 2, 1.0), (10_000, 3, 1.0)],
    wide: [(40, 200, 3), (30, 100, 5), (80, 500, 20), (100, 300, 2)],
    season: [(240, 20, 1, 0.1), (120, 10, 0.7, 0.1), (1_500, 100, 1, 0.2), (3_000, 60, 0.8, 0.1),
             (20_000, 300, 1, 0.2), (700, 70, 2, 0.3)],
    peaks: [(500, 1, 3, 0.005), (300, 1, 5, 0.01), (50_000, 1, 1, 0.0005), (30_000, 1, 3, 0.001),
            (4_000, 2, 4, 0.02), (2_500, 2, 2, 0.03), (3_000, 1, 1, 0.001), (800, 2, 3, 0.05)],
    clusters: [(200, 1, 6, 0.002), (300, 2, 10, 0.005), (600, 2, 5, 0.01), (500, 3, 4, 0.02),
               (150, 5, 15, 0.02), (1_200, 2, 20, 0.003)],
    levels: [(500, 1, 5, 0.1), (60, 1, 3, 0.3), (2_000, 2, 6, 0.5), (20_000, 3, 4, 1.0),
             (150, 1, 30, 0.2), (400, 2, 4, 0.0), (600, 1, 20, 0.0), (300, 1, 40, 0.3)],
    replicates: [(450, 2, 3, 1e-5), (200, 1, 10, 1e-4), (600, 3, 6, 1e-3), (900, 2, 15, 1e-3),
                 (36, 1, 3, 0.0), (400, 4, 2, 0.0)],
    copies: [(300, 2, 0.5, 0.0), (400, 5, 0.2, 0.0), (400, 1, 0.8, 1e-6), (500, 3, 0.7, 1e-4)],
    zeros: [(1_000, 1, 0.75, 2), (500, 2, 0.6, 1), (600, 6, 0.9, 0), (3_000, 3, 0.8, 1)],
    decades: [(25, 1, 6, 0.0), (40, 1, 4, 0.05), (300, 1, 6, 0.1), (600, 1, 5, 0.3),
              (400, 2, 4, 0.1), (300, 3, 3, 0.1)],
    wild: [(300, 2, "X", -9999), (100, 1, "X", 1e5), (300, 3, "y", 30), (150, 2, "y", -20),
           (40, 1, "y", 10), (500, 5, "X", 999)],
    noise: [(60, 20), (20, 1), (40, 1), (100, 5), (1_000, 3), (30, 60), (15, 3), (3_000, 2)],
    simulation: [(30, 2, "waves"), (10, 1, "waves"), (20, 2, "bowl"), (60, 5, "bowl"),
                 (15, 1, "pole"), (80, 3, "growth"), (200, 2, "step"), (150, 3, "kink"),
                 (1_500, 3, "waves"), (500, 2, "pole")],
    outputs: [(240, 2, [1, 15], [0.1, 0.1]), (300, 1, [2, 80], [0.3, 0.05]),
              (400, 1, [0.5, 5, 50], [0.5, 0, 0.1]), (500, 3, [0.5, 2, 6, 6], [0.5, 0.01, 0.1, 1])],
    tracks: [(50_000, 20, False, 0.02), (3_000, 12, False, 0.05), (1_000, 10, True, 0.02),
             (20_000, 16, True, 0.01), (800, 8, False, 0.0), (1_400, 14, True, 0.0)],
    idle: [(400, 10, 12, 0.1), (200, 6, 9, 0.2), (80, 20, 3, 0.1), (1_500, 15, 15, 0.3)],
    uneven_noise: [(300, 2, "tails"), (150, 4, "tails"), (400, 1, "growing"), (600, 3, "growing"),
                   (500, 3, "counts"), (200, 1, "counts")],
    rare: [(2_000, 2, [0.97, 0.03], 3), (500, 4, [0.95, 0.05], 2), (300, 3, [0.7, 0.28, 0.02], 4),
           (20_000, 5, [0.9, 0.095, 0.005], 3)],
    logistic: [(300, 20, 5, 4), (200, 10, 3, 6), (60, 100, 2, 3), (1_000, 40, 2, 8), (100, 5, 3, 0),
               (30, 2, 2, 3), (50_000, 3, 3, 2), (400, 8, 2, 0)],
    categories: [(500, 1, 2, 0.1), (300, 2, 3, 0.2), (400, 4, 2, 0.0), (1_500, 2, 6, 0.05)],
    chequers: [(1_000, 2, 4), (300, 2, 3), (10_000, 2, 12), (800, 5, 2)],
}
GENERATED = [
    (200, "friedman1", {"noise": 1.0}),
    (700, "friedman1", {"n_features": 20, "noise": 0.5}),
    (150, "friedman2", {"noise": 50.0}), (300, "friedman3", {"noise": 0.1}),
    (100, "regression", {"n_features": 100}),
    (150, "regression", {"n_features": 30, "noise": 20.0}),
    (500, "swiss_roll", {"noise": 0.3}), (300, "s_curve", {"noise": 0.05}),
    (80, "sparse_uncorrelated", {}),
    (200, "regression", {"n_features": 10, "n_targets": 3}),
    (150, "blobs", {"centers": 5, "cluster_std": 0.3}), (100, "blobs", {}),
    (400, "blobs", {"centers": 20, "n_features": 4}),
    (60, "blobs", {"centers": 4, "n_features": 50}),
    (200, "moons", {"noise": 0.25}), (100, "circles", {"noise": 0.05}),
    (100, "classification", {}), (800, "classification", {"n_informative": 8, "n_classes": 4}),
    (1_000, "hastie_10_2", {}), (400, "gaussian_quantiles", {"n_features": 3}),
]
# fmt: on
