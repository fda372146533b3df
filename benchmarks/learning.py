"""The four learning strategies, newrb, the GRNN and the PNN."""

import warnings

import numpy as np
from fastcan import FastCan
from pyGRNN import GRNN as PeerGRNN
from scipy.optimize import least_squares
from sklearn.cluster import KMeans
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from statsmodels.nonparametric.kernel_regression import KernelReg

import rbflab
from benchmarks.data import spaced_width, surface
from benchmarks.solvers import ALPHA
from benchmarks.timing import Job
from rbflab.learning.grnn import grnn_loo_error


def no_worse(ours, theirs):
    """For methods that are random or iterative: our held-out error is within 5% of the peer's."""
    return ours <= 1.05 * theirs


class Task:
    """Training data, and the error of a predictor on other samples."""

    def __init__(self, n_samples, d):
        self.X, self.y = surface(n_samples, d)
        self._queries, self._answers = surface(1_000, d, seed=1)
        self.width = spaced_width(d)
        self.gamma = float(rbflab.gamma_from_width(self.width))

    def error(self, predict):
        return np.sqrt(np.mean((predict(self._queries) - self._answers) ** 2))

    def fitting(self, model):
        return lambda: self.error(model.fit(self.X, self.y).predict)

    def on_centers(self, centers, linear_model):
        linear_model.fit(rbf_kernel(self.X, centers, self.gamma), self.y)
        return self.error(lambda X: linear_model.predict(rbf_kernel(X, centers, self.gamma)))


def random_centers(N, M, d):
    task = Task(N, d)

    def peer():
        rows = np.random.default_rng(0).choice(N, M, replace=False)
        return task.on_centers(task.X[rows], Ridge(ALPHA, copy_X=False))

    ours = task.fitting(rbflab.RBFRegressor("random", M, width=task.width, alpha=ALPHA))
    return Job(f"{M} random centres, {N:,} samples", ours, {"rbf_kernel + Ridge": peer}, no_worse)


def smoothness(N, M, d):
    task = Task(N, d)
    ours = rbflab.RBFRegressor("random", M, width=task.width, alpha=ALPHA, penalty="smoothness")
    peer = make_pipeline(Nystroem(gamma=task.gamma, n_components=M, random_state=0), Ridge(ALPHA))
    name = f"{M} random centres, smoothness penalty, {N:,} samples"
    return Job(name, task.fitting(ours), {"Nystroem + Ridge": task.fitting(peer)}, no_worse)


def tuned_exact(N, d):
    task = Task(N, d)
    peer = GaussianProcessRegressor(1.0 * RBF(np.ones(d)) + WhiteKernel(0.1), normalize_y=True)
    name = f"tune a width per feature and alpha, {N:,} samples, d = {d}"
    ours = task.fitting(rbflab.RegularizationNetwork("gaussian"))
    return Job(name, ours, {"GaussianProcessRegressor": task.fitting(peer)}, no_worse)


def lms(N, M, d, epochs):
    task, (centers, _) = Task(N, d), surface(M, d, seed=2)
    ours = rbflab.RBFRegressor(centers, width=task.width, solver="lms", max_iter=epochs)
    rate = ours.learning_rate / (1 + (rbf_kernel(task.X, centers, task.gamma) ** 2).sum(1).max())
    peer = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=rate, max_iter=epochs, tol=None, random_state=0
    )
    name = f"{epochs} LMS epochs, {M} centres, {N:,} samples"
    peers = {"rbf_kernel + SGDRegressor": lambda: task.on_centers(centers, peer)}
    return Job(name, task.fitting(ours), peers, no_worse)


def kmeans(N, M, d):
    task = Task(N, d)

    def peer():
        centers = KMeans(M, random_state=0).fit(task.X).cluster_centers_
        return task.on_centers(centers, Ridge(ALPHA))

    ours = task.fitting(rbflab.RBFRegressor("kmeans", M, width=task.width, alpha=ALPHA))
    return Job(f"{M} k-means centres, {N:,} samples", ours, {"KMeans + Ridge": peer}, no_worse)


def supervised(N, M, d):
    task = Task(N, d)

    def network(parameters, X):
        centers, log_width, weights = np.split(parameters, [M * d, M * d + d])
        width = np.exp(log_width)
        return rbf_kernel(X / width, centers.reshape(M, d) / width, 0.5) @ weights[1:] + weights[0]

    def peer():  # SciPy's general tool for the job, with its finite-difference Jacobian
        centers = KMeans(M, random_state=0).fit(task.X).cluster_centers_
        start = np.concatenate([centers.ravel(), np.full(d, np.log(0.3)), np.full(M + 1, 0.1)])
        found = least_squares(lambda p: network(p, task.X) - task.y, start, ftol=1e-4).x
        return task.error(lambda X: network(found, X))

    ours = task.fitting(rbflab.RBFRegressor("supervised", M))
    return Job(f"{M} supervised centres, {N:,} samples", ours, {"least_squares": peer}, no_worse)


def ols(N, M, d):
    task = Task(N, d)
    model = rbflab.RBFRegressor("ols", M, width=task.width, alpha=0)

    def ours():
        return model.fit(task.X, task.y).history_["index"]

    def peer():
        G = rbf_kernel(task.X, gamma=task.gamma)
        return FastCan(M, tol=1e-8, verbose=0).fit(G, task.y).indices_

    name = f"OLS, {M} of {N:,} candidates, the same selection"
    return Job(name, ours, {"fastcan": peer}, np.array_equal)


def newrb(N, M, d):
    task = Task(N, d)
    spread = float(rbflab.spread_from_width(task.width))

    def ours():
        net = rbflab.matlab.newrb(task.X.T, task.y, 0, spread, M, np.inf)
        return task.error(lambda X: net(X.T)[0])

    peer = task.fitting(rbflab.RBFRegressor("ols", M, width=task.width, alpha=0))
    return Job(f"newrb, {M} neurons, {N:,} samples", ours, {"our own RBFRegressor": peer}, no_worse)


def pnn_predict(n_queries, N, d):
    (X, y), (queries, _), width = surface(N, d), surface(n_queries, d, 1), spaced_width(d)
    labels, gamma = np.digitize(y, [-0.5, 0.5]), float(rbflab.gamma_from_width(width))
    ours = rbflab.PNN(width).fit(X, labels)

    def peer():
        sums = rbf_kernel(queries, X, gamma) @ np.eye(3)[labels]
        return sums / sums.sum(axis=1, keepdims=True)

    name = f"PNN, predict {n_queries:,} from {N:,} samples"
    return Job(name, lambda: ours.predict_proba(queries), {"rbf_kernel": peer})


def grnn_width(N):
    X, y = surface(N, 1)

    def error(width):
        return grnn_loo_error(X, y, np.abs(width))

    peers = {
        "pyGRNN": lambda: PeerGRNN(calibration="gradient_search").fit(X, y).sigma,
        "KernelReg": lambda: KernelReg(y, X, "c", reg_type="lc", bw="cv_ls").bw,
    }
    return Job(
        f"GRNN width search, {N:,} samples, no worse a width",
        lambda: rbflab.GRNN("shared").fit(X, y).width_,
        peers,
        lambda ours, theirs: error(ours) <= (1 + 1e-6) * error(theirs),
    )


def grnn_predict(n_queries, N, d):
    (X, y), (queries, _), width = surface(N, d), surface(n_queries, d, 1), spaced_width(d)
    ours, peer = rbflab.GRNN(width).fit(X, y), PeerGRNN(sigma=width, calibration="None").fit(X, y)
    name = f"GRNN, predict {n_queries:,} from {N:,} samples"
    return Job(name, lambda: ours.predict(queries), {"pyGRNN": lambda: peer.predict(queries)})


def jobs():
    warnings.simplefilter("ignore")  # a fixed number of epochs is the job, not a failure
    yield random_centers(100_000, 300, 4)
    yield smoothness(100_000, 300, 4)
    yield tuned_exact(800, 8)
    yield lms(10_000, 200, 2, epochs=30)
    yield kmeans(100_000, 200, 4)
    yield supervised(3_000, 20, 3)
    yield ols(4_000, 150, 2)
    yield ols(1_500, 60, 5)
    yield ols(200, 20, 2)
    yield newrb(2_000, 200, 2)
    yield grnn_width(2_000)
    yield grnn_predict(20_000, 2_000, 4)
    yield pnn_predict(20_000, 2_000, 4)
