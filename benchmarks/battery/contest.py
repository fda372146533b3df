"""Who takes part in a problem, how they are scored, and what it is to lose clearly."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rbflab

MOST_EXACT = 10_000  # rows for RegularizationNetwork, which refuses not many more
NEIGHBOURS_ONLY = ("GRNN", "PNN")


def estimators(case):
    """Return every estimator that takes this problem, at its defaults."""
    if case.labels:
        return {"RBFClassifier": rbflab.RBFClassifier(), "PNN": rbflab.PNN()}
    models = {name: rbflab.RBFRegressor(name) for name in ["ols", "random", "kmeans", "supervised"]}
    models["GRNN"] = rbflab.GRNN()
    if len(case.X) <= MOST_EXACT:
        models["RegularizationNetwork"] = rbflab.RegularizationNetwork()
    if case.X.shape[1] <= 3:
        models["PartitionOfUnity"] = rbflab.PartitionOfUnity()
    return models


def rivals(case):
    """Return a linear model and nearest neighbours, tuned for each output on standardised data."""
    folds = KFold(5, shuffle=True, random_state=0)
    counts = [k for k in (1, 2, 3, 5, 8, 13, 20, 35, 60, 100) if k <= 0.7 * len(case.X)]
    grid = {"n_neighbors": counts, "weights": ["uniform", "distance"]}
    if case.labels:
        linear = GridSearchCV(
            LogisticRegression(max_iter=2_000),
            {"C": np.logspace(-3, 3, 7)},
            scoring=_likelihood,
            cv=folds,
        )
        near = GridSearchCV(KNeighborsClassifier(), grid, scoring=_likelihood, cv=folds)
    else:
        linear = RidgeCV(np.logspace(-6, 6, 25), alpha_per_target=True)
        near = GridSearchCV(KNeighborsRegressor(), grid, scoring="neg_mean_squared_error", cv=folds)
        near = MultiOutputRegressor(near) if case.y.ndim == 2 else near
    return {
        "linear": make_pipeline(StandardScaler(), linear),
        "neighbours": make_pipeline(StandardScaler(), near),
    }


def _likelihood(model, X, y):
    """The mean log probability of the labels, also where a fold lacks a class."""
    own = (model.predict_proba(X) * (y[:, None] == model.classes_)).sum(axis=1)
    return np.log(own.clip(1e-15)).mean()


def errors(model, case):
    """Fit, and return the error on the test rows in each measure, with an entry per output."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")
        model = clone(model).fit(case.X, case.y)
    outputs = model.predict(case.X_test)
    if case.labels:
        loss = log_loss(case.y_test, model.predict_proba(case.X_test), labels=model.classes_)
        return {
            "error rate": np.mean([outputs != case.y_test], axis=1),
            "log loss": np.array([loss]),
        }
    targets = {"RMSE": case.y_test} | ({} if case.truth is None else {"true RMSE": case.truth})
    return {
        measure: np.atleast_1d(np.sqrt(np.mean((outputs - values) ** 2, axis=0)))
        for measure, values in targets.items()
    }


def excess(name, ours, of_rivals, case):
    """Return, by measure, our error over the most allowed. Above 1 is a clear loss."""
    faced = ["neighbours"] if name in NEIGHBOURS_ONLY else ["linear", "neighbours"]
    ratios = {}
    for measure, error in ours.items():
        best = np.min([of_rivals[rival][measure] for rival in faced], axis=0)
        if case.labels:
            allowed = best + {"error rate": 0.05, "log loss": 0.15}[measure]
        else:
            allowed = 1.25 * best + 0.03 * case.y_test.std(axis=0)
        ratios[measure] = float((error / allowed).max())
    return ratios


def contest(case):
    """Return that for each estimator."""
    of_rivals = {name: errors(rival, case) for name, rival in rivals(case).items()}
    return {
        name: excess(name, errors(model, case), of_rivals, case)
        for name, model in estimators(case).items()
    }
