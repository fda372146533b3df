"""Input that NumPy would turn into the wrong numbers is refused by name, at every entrance."""

from datetime import date, timedelta

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_regressor

import rbflab
from rbflab import distributed, matlab

X, y = np.arange(12.0)[:, None], np.arange(12) % 2
DAYS = pd.date_range("2024-01-01", periods=12)
MASKED = np.ma.masked_equal(np.arange(12), 5)
TIMES = {
    "datetime64": DAYS.to_numpy(),
    "timedelta64": np.arange(12).astype("m8[h]"),
    "time zone": pd.Series(DAYS.tz_localize("Europe/London")),
    "period": pd.Series(DAYS.to_period()),
    "category": pd.Series(DAYS, dtype="category"),
    "dates": [date(2024, 1, day) for day in range(1, 13)],
    "durations": np.array([timedelta(day) for day in range(12)]),
    "pandas NaT": [*range(11), pd.NaT],
    "NumPy NaT": np.array([*range(11), np.datetime64("NaT", "D")], dtype=object),
}
MODELS = [
    rbflab.RegularizationNetwork(width=1.0, alpha=0.1),
    rbflab.RBFRegressor(n_centers=3, width=1.0, alpha=0.1),
    rbflab.RBFClassifier(n_centers=3, width=1.0, alpha=0.1),
    rbflab.RBFFeatures("ols", 3, width=1.0),
    rbflab.GRNN(1.0),
    rbflab.PNN(1.0),
    rbflab.PartitionOfUnity(),
]
METHODS = ["predict", "gradient", "transform", "predict_proba", "decision_function"]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def misread_columns():
    yield MASKED[:, None], "masked"
    yield list(MASKED[:, None]), "masked"
    for values in TIMES.values():
        yield pd.DataFrame({"when": values}), r"\['when'\].*dates or durations.*convert"
        yield np.asarray(values)[:, None], "dates or durations.*convert"
        yield [[value] for value in values], "dates or durations.*convert"


def misread_vectors():
    yield MASKED, "masked"
    yield list(MASKED), "masked"
    for values in TIMES.values():
        yield values, "dates or durations.*convert"


def entrances(model, samples):
    fitted = clone(model).fit(samples, y)
    methods = [getattr(fitted, name) for name in METHODS if hasattr(fitted, name)]
    return [lambda X: clone(model).fit(X, y), *methods]


@every_model
def test_masks_and_times_in_the_samples(model):
    for call in entrances(model, X):
        for samples, message in misread_columns():
            with pytest.raises(ValueError, match=f"X.*{message}"):
                call(samples)


@every_model
def test_masks_and_times_in_the_targets(model):
    for targets, message in misread_vectors():
        with pytest.raises(ValueError, match=f"y .*{message}"):
            clone(model).fit(X, targets)


@every_model
@pytest.mark.parametrize(
    ("cell", "dtype", "shown"),
    [
        (np.nan, float, "NaN"),
        (-np.inf, float, "-inf"),
        (pd.NA, "Int64", "(NaN|<NA>)"),
        (pd.NA, object, "<NA>"),
        (None, object, "None"),
        ("n/a", object, "'n/a'"),
    ],
)
def test_a_bad_cell_is_named(model, cell, dtype, shown):
    good = pd.DataFrame({"age": X[:, 0], "dose": X[:, 0] ** 2})
    bad = good.assign(dose=pd.Series([*range(7), cell, *range(4)], dtype=dtype))
    for call in [*entrances(model, good), rbflab.Network([[0, 0]], 1, [1])]:
        with pytest.raises(ValueError, match=f"X contains {shown} in row 7, column 'dose'"):
            call(bad)
    if is_regressor(model):
        with pytest.raises(ValueError, match=f"y contains {shown} in row 7, column 'dose'"):
            clone(model).fit(good, bad)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_missing_label_is_named(dtype):
    labels = pd.Series(["a", "b"] * 5 + [None, "a"], dtype=dtype)
    for targets in labels, labels.to_frame():
        with pytest.raises(ValueError, match="no label in row 10"):
            rbflab.PNN(1.0).fit(X, targets)


@every_model
def test_harmless_wrappers_pass(model):
    def answer(samples):
        fitted = clone(model).fit(samples, y)
        return (getattr(fitted, "predict", None) or fitted.transform)(samples)

    tables = [pd.DataFrame({"x": X[:, 0]}).astype(kind) for kind in ["Int64", object, "category"]]
    for samples in [np.ma.masked_invalid(X), *tables]:
        assert_array_equal(answer(samples), answer(X))


def test_networks_and_plain_functions():
    network = rbflab.Network([0], 1, [1])
    for call in [
        network.predict,
        network.gradient,
        network.design_matrix,
        network.tail,
        rbflab.norm,
        rbflab.pairwise_distances,
        rbflab.RBFFeatures().fit,
        lambda values: rbflab.Network(values, 1, y),
        lambda values: rbflab.Network(X, 1, values),
        lambda values: rbflab.design_matrix(values, [0]),
        lambda values: matlab.newrbe(values, y),
        lambda values: matlab.newgrnn(X.T, values),
        matlab.newgrnn(X.T, y),
        matlab.mapminmax,
    ]:
        for values, message in [*misread_vectors(), *misread_columns()]:
            with pytest.raises(ValueError, match=message):
                call(values)


@pytest.mark.parametrize("model", MODELS[1:3], ids=["regressor", "classifier"])
@pytest.mark.parametrize("wrap", [lambda values: values, lambda values: da.from_array(values, 4)])
def test_dask(model, wrap):
    fitted = clone(model).fit(X, y)
    for name in "masked", "datetime64", "timedelta64", "durations":
        values, message = TIMES.get(name, MASKED), "dates" if name in TIMES else "masked"
        with pytest.raises(ValueError, match=f"X .*{message}"):
            distributed.fit(clone(model), wrap(values[:, None]), y)
        with pytest.raises(ValueError, match=f"y .*{message}"):
            distributed.fit(clone(model), X, wrap(values))
        with pytest.raises(ValueError, match=f"X .*{message}"):
            distributed.predict(fitted, wrap(values[:, None])).compute()


def test_dask_checks_the_columns_of_a_table():
    table = pd.DataFrame({"age": X[:, 0], "dose": y})
    with pytest.raises(ValueError, match=r"columns \['age', 'dose'\]"):
        distributed.predict(rbflab.GRNN(1.0).fit(table, y), table[["dose", "age"]])
