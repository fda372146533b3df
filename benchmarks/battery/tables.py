"""Real tables and series, all of which come with installed packages, in their own units."""

from importlib import import_module

import numpy as np
import pandas as pd
from matplotlib.cbook import get_sample_data
from sklearn import datasets
from vega_datasets import local_data

from benchmarks.battery.case import Case, split
from rbflab.datasets import load_five_classes


def _statsmodels(name):
    return import_module(f"statsmodels.datasets.{name}").load_pandas().data


def _column(table, target, drop=(), **options):
    return split(
        table.drop(columns=[target, *drop]).select_dtypes("number"), table[target], **options
    )


def _stats(name, target, drop=(), **options):
    return lambda: _column(_statsmodels(name), target, drop, **options)


def _sklearn(load, **options):
    return lambda: split(*load(return_X_y=True), **options)


def _series(values, **options):
    values = np.asarray(values, dtype=float)
    return split(np.arange(len(values)), values, **options)


def _image(heights, n_train):
    return split(
        np.argwhere(np.ones(heights.shape[:2])),
        heights.reshape(-1, *heights.shape[2:]),
        n_train=n_train,
    )


def _lagged(values, lags):
    windows = np.lib.stride_tricks.sliding_window_view(np.asarray(values, dtype=float), lags + 1)
    return split(windows[:, :-1], windows[:, -1])


def _cars():
    cars = local_data.cars()
    return cars.assign(Year=cars["Year"].dt.year)


def _weather():
    weather = local_data.seattle_weather()
    return weather.assign(day=weather["date"].dt.day_of_year)


def _terrain():
    return get_sample_data("jacksboro_fault_dem.npz")["elevation"]


def _recording(name, dtype):
    with get_sample_data(name) as file:
        return np.frombuffer(file.read(), dtype)


def _barley():
    barley = local_data.barley()
    return split(pd.get_dummies(barley.drop(columns="yield")), barley["yield"])


def _airports():
    airports = local_data.airports().query("state in ['TX', 'OK', 'KS', 'NM', 'CO', 'AR', 'LA']")
    return split(airports[["longitude", "latitude"]], airports["state"], labels=True)


def _measurement(load, column):
    X = load().data
    return split(np.delete(X, column, axis=1), X[:, column])


REGRESSION = {
    "diabetes": lambda: split(*datasets.load_diabetes(return_X_y=True, scaled=False)),
    "cars, mileage": lambda: _column(_cars(), "Miles_per_Gallon"),
    "cars, acceleration": lambda: _column(_cars(), "Acceleration"),
    "weather, highest temperature": lambda: _column(_weather(), "temp_max"),
    "weather, rain": lambda: _column(_weather(), "precipitation", n_train=700),
    "marriage survey, years": _stats("fair", "yrs_married", n_train=800),
    "marriage survey, affairs": _stats("fair", "affairs", n_train=600),
    "doctor visits": _stats("randhie", "mdvis", n_train=900),
    "schools": _stats("star98", "NABOVE", ["NBELOW"]),
    "election survey, age": _stats("anes96", "age"),
    "Engel": _stats("engel", "foodexp"),
    "cancer counts": _stats("cancer", "cancer"),
    "credit cards": _stats("ccard", "AVGEXP"),
    "investment": _stats("grunfeld", "invest"),
    "unemployment": _stats("macrodata", "unemp"),
    "inflation": _stats("macrodata", "infl", ["realint"]),
    "Longley": _stats("longley", "TOTEMP"),
    "stack loss": _stats("stackloss", "STACKLOSS"),
    "state crime": _stats("statecrime", "murder"),
    "Scottish vote": _stats("scotland", "YES"),
    "copper": _stats("copper", "WORLDCONSUMPTION"),
    "Danish money": _stats("danish_data", "lrm"),
    "travel cost": _stats("modechoice", "invc", ["individual"]),
    "barley": _barley,
    "wine, alcohol": lambda: _measurement(datasets.load_wine, 0),
    "tumours, texture": lambda: _measurement(datasets.load_breast_cancer, 1),
    "exercise": _sklearn(datasets.load_linnerud),
    "iris, petal width": lambda: _measurement(datasets.load_iris, 3),
    "terrain, 900 cells": lambda: _image(_terrain()[:120, :120], 900),
    "sea floor": lambda: _image(get_sample_data("topobathy.npz")["topo"], 1_000),
}

SERIES = {
    "CO2": lambda: _series(_statsmodels("co2")["co2"]),
    "sea temperature": lambda: _series(
        _statsmodels("elnino").drop(columns="YEAR").to_numpy().ravel()
    ),
    "sunspots": lambda: _series(_statsmodels("sunspots")["SUNACTIVITY"]),
    "Nile": lambda: _series(_statsmodels("nile")["volume"]),
    "hourly temperature, Seattle": lambda: _series(local_data.seattle_temps()["temp"]),
    "hourly temperature, San Francisco": lambda: _series(local_data.sf_temps()["temp"][:2_000]),
    "share price": lambda: _series(get_sample_data("goog.npz")["price_data"]["close"]),
    "employment": lambda: _series(local_data.us_employment()[["nonfarm", "nonfarm_change"]]),
    "membrane potential": lambda: _series(_recording("membrane.dat", np.float32)[:4_000]),
    "electroencephalogram": lambda: _series(_recording("eeg.dat", float).reshape(-1, 4)),
    "sunspots from their past": lambda: _lagged(_statsmodels("sunspots")["SUNACTIVITY"], 9),
    "CO2 from its past": lambda: _lagged(_statsmodels("co2")["co2"][-900:], 4),
    "terrain, 20,000 cells": lambda: _image(_terrain(), 20_000),
    "photograph": lambda: _image(datasets.load_sample_image("flower.jpg")[::2, ::2], 5_000),
}

CLASSIFICATION = {
    "five classes": lambda: Case(*load_five_classes(), labels=True),
    "iris": _sklearn(datasets.load_iris, labels=True),
    "wine": _sklearn(datasets.load_wine, labels=True),
    "tumours": _sklearn(datasets.load_breast_cancer, labels=True),
    "digits": _sklearn(datasets.load_digits, labels=True),
    "digits, 150 of them": _sklearn(datasets.load_digits, labels=True, n_train=150),
    "tumours, 40 of them": _sklearn(datasets.load_breast_cancer, labels=True, n_train=40),
    "cars, origin": lambda: _column(_cars(), "Origin", labels=True),
    "weather, kind": lambda: _column(_weather(), "weather", labels=True),
    "vote": _stats("anes96", "vote", labels=True),
    "party": _stats("anes96", "PID", labels=True),
    "airports": _airports,
    "travel choice": _stats("modechoice", "choice", ["individual"], labels=True),
    "occupation": _stats("fair", "occupation", labels=True, n_train=2_000),
}
