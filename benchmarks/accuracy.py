"""Held-out error with no tuning by hand:  python -m benchmarks.accuracy

The tables are the battery's real ones, and are given to rbflab in their own units.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rbflab
from benchmarks.battery.problems import PROBLEMS


def contestants(n_features):
    def standardised(model):
        pipeline = make_pipeline(StandardScaler(), model)
        return TransformedTargetRegressor(pipeline, transformer=StandardScaler())

    grid = {"alpha": np.logspace(-5, 1, 7), "gamma": np.logspace(-3, 2, 11)}
    ridge = GridSearchCV(KernelRidge(kernel="rbf"), grid, scoring="neg_mean_squared_error")
    process = GaussianProcessRegressor(1.0 * RBF(np.ones(n_features)) + WhiteKernel(0.1))
    return {
        "regularization": rbflab.RegularizationNetwork(),
        "generalized": rbflab.RBFRegressor(),
        "kernel ridge": standardised(ridge),
        "Gaussian process": standardised(process),
        "extra trees": ExtraTreesRegressor(random_state=0),
        "boosting": HistGradientBoostingRegressor(random_state=0),
    }


def compare(case):
    """Return each contestant's mean RMSE on the first output, over up to five splits."""
    X, y = np.vstack([case.X, case.X_test]), np.concatenate([case.y, case.y_test])
    y, errors = y.reshape(len(X), -1)[:, 0], []
    count = int(np.clip(1_000 // len(case.X), 1, 5))
    for train, test in ShuffleSplit(count, train_size=len(case.X), random_state=0).split(X):
        models = contestants(X.shape[1])
        outputs = {name: m.fit(X[train], y[train]).predict(X[test]) for name, m in models.items()}
        errors.append(pd.DataFrame(outputs).sub(y[test], axis=0).pow(2).mean() ** 0.5)
    return pd.DataFrame(errors).mean()


def main():
    warnings.filterwarnings("ignore", module="sklearn")  # length scales that reach their bounds
    entries = [entry for entry in PROBLEMS if entry.family == "real tables"]
    errors = pd.DataFrame([compare(entry.make()) for entry in entries], [e.name for e in entries])
    errors.to_csv(Path(__file__).with_name("accuracy.csv"), float_format="%.4g")
    errors["the better of those two"] = errors[["kernel ridge", "Gaussian process"]].min(axis=1)
    half = np.array([entry.half for entry in entries])
    lines = [
        "| ours | peer | first half | second half | all | worst table |",
        "|---|---|--:|--:|--:|---|",
    ]
    for ours in ["regularization", "generalized"]:
        for peer in errors.columns[[2, 3, 6, 4, 5]]:
            ratios = errors[ours] / errors[peer]
            parts = ratios[half == 1], ratios[half == 2], ratios
            means = " | ".join(f"{np.exp(np.log(part).mean()):.2f}" for part in parts)
            lines.append(f"| {ours} | {peer} | {means} | {ratios.max():.2f} ({ratios.idxmax()}) |")
    Path(__file__).with_name("accuracy.md").write_text("\n".join([*lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
