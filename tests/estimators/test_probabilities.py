import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KernelDensity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rbflab import PNN, RBFClassifier

DATA = {
    "iris": datasets.load_iris(return_X_y=True),
    "wine": datasets.load_wine(return_X_y=True),
    "cancer": datasets.load_breast_cancer(return_X_y=True),
    "moons": datasets.make_moons(400, noise=0.3, random_state=0),
    "noise": (np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 3),
}


@pytest.mark.parametrize("name", DATA)
def test_held_out_log_loss_against_logistic_regression_and_svc(name):
    X, y = DATA[name]

    def loss(model):
        folds = StratifiedKFold(4, shuffle=True, random_state=0)
        return log_loss(y, cross_val_predict(model, X, y, cv=folds, method="predict_proba"))

    peers = [LogisticRegression(), CalibratedClassifierCV(SVC(), ensemble=False)]
    best = min(loss(make_pipeline(StandardScaler(), peer)) for peer in peers)
    assert loss(RBFClassifier()) < best + 0.05
    assert loss(PNN()) < best + 0.1


@pytest.mark.parametrize("priors", [None, [0.1, 0.2, 0.7]])
def test_the_pnn_is_bayes_rule(rng, priors):
    X, y, queries = rng.random((40, 2)), rng.integers(0, 3, 40), rng.random((9, 2))
    densities = [
        KernelDensity(bandwidth=0.2).fit(X[y == k]).score_samples(queries) for k in range(3)
    ]
    joint = np.exp(densities).T * (priors or np.bincount(y))
    actual = PNN(0.2, priors).fit(X, y).predict_proba(queries)
    assert_allclose(actual, joint / joint.sum(axis=1, keepdims=True))


def test_pnn_leave_one_out_log_loss_equals_refitting(rng):
    X, y = rng.random((20, 2)), np.arange(20) % 3
    left_out = [
        PNN(0.3).fit(np.delete(X, i, 0), np.delete(y, i)).predict_proba(X[[i]])[0]
        for i in range(20)
    ]
    assert_allclose(
        PNN(0.3).fit(X, y).loo_error_,
        -(np.log(left_out + (1 - np.eye(3)[y]) / 63**2) * (20 * np.eye(3)[y] + 1 / 3) / 21).sum()
        / 20,
    )


@pytest.mark.parametrize("width", [1e-9, 1e-3, 1, 100, "auto"])
def test_the_pnn_does_not_underflow(width):
    assert PNN(width).fit([[0], [1]], ["A", "B"]).predict([[0.6], [1e4]]).tolist() == ["B", "B"]


def test_pnn_priors():
    assert_allclose(PNN().fit([[0]] * 4, list("AAAB")).predict_proba([[0]]), [[0.75, 0.25]])
    for priors in [[1], [0.5, 0.6], [0, 1]]:
        with pytest.raises(ValueError, match="priors"):
            PNN(priors=priors).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    "model",
    [
        PNN(),
        *map(RBFClassifier, ["ols", "random", "kmeans", "supervised"]),
        RBFClassifier("random", 500, width=0.05, alpha=0),
        RBFClassifier("kmeans", 8, solver="lms"),
    ],
    ids=repr,
)
def test_probabilities_are_valid_and_agree_with_predict(rng, model):
    X, y = datasets.make_moons(60, noise=0.3, random_state=0)
    queries = rng.normal(size=(200, 2)) * 10.0 ** rng.integers(0, 4, (200, 1))
    probabilities = model.fit(X, np.array(["b", "a"])[y]).predict_proba(queries)
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1)
    decided = np.ptp(probabilities, axis=1) > 1e-9
    assert_array_equal(
        model.classes_[probabilities.argmax(axis=1)][decided], model.predict(queries)[decided]
    )
