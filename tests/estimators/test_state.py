"""A fit replaces the whole model or none of it."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rbflab
from rbflab import distributed

X = np.random.default_rng(0).random((40, 3))
TABLE, y = pd.DataFrame(X[:, :2], columns=["east", "north"]), (X[:, 0] > 0.5).astype(int)
MODELS = [
    rbflab.RBFRegressor(n_centers=5, width=0.3, alpha=0.1),
    rbflab.RBFClassifier(n_centers=5, width=0.3, alpha=0.1),
    rbflab.RegularizationNetwork(width=0.3, alpha=0.1),
    rbflab.RBFFeatures(n_centers=5, width=0.3),
    rbflab.GRNN(0.3),
    rbflab.PNN(0.3),
    rbflab.PartitionOfUnity(),
]
FITS = [(model, type(model).fit) for model in MODELS] + [(m, distributed.fit) for m in MODELS[:2]]


class Interrupting:
    """A width that stands in for Ctrl-C. It is read after the data have been accepted."""

    def __array__(self, *_, **__):
        raise KeyboardInterrupt


@pytest.mark.parametrize(("model", "fit"), FITS)
@pytest.mark.parametrize(
    ("width", "failure"), [(-1, ValueError), (Interrupting(), KeyboardInterrupt)]
)
@pytest.mark.parametrize("fitted", [False, True])
def test_a_fit_that_fails_changes_nothing(model, fit, width, failure, fitted):
    model = clone(model).fit(TABLE, y) if fitted else clone(model)
    before = dict(vars(model.set_params(width=width)))
    with pytest.raises(failure):
        fit(model, X, y + 1)
    assert vars(model).keys() == before.keys()
    assert all(getattr(model, name) is value for name, value in before.items())


@pytest.mark.parametrize(("model", "fit"), FITS)
def test_a_refit_keeps_no_old_result(model, fit):
    model = clone(model).fit(TABLE, y)
    model.from_another_strategy_ = 1
    assert fit(model, X, y) is model
    assert vars(model).keys() == vars(clone(model).fit(X, y)).keys()
    assert model.n_features_in_ == 3


def test_a_fit_keeps_what_scikit_learn_has_configured():
    features = clone(MODELS[3]).set_output(transform="pandas")
    assert isinstance(features.fit(X=TABLE).transform(TABLE), pd.DataFrame)


@pytest.mark.parametrize("model", MODELS[:3])
def test_the_network_carries_the_names_of_the_last_fit(model, tmp_path):
    model = clone(model).fit(TABLE, y)
    model.network_.save(tmp_path / "saved")
    assert rbflab.Network.load(tmp_path / "saved").feature_names == ("east", "north")
    assert model.fit(X, y).network_.feature_names is None


@pytest.mark.parametrize("model", [MODELS[0], make_pipeline(StandardScaler(), MODELS[4])])
def test_a_lazy_prediction_is_of_the_model_as_it_was(model):
    model = clone(model).fit(X, y)
    expected, lazy = model.predict(X), distributed.predict(model, da.from_array(X, (15, 3)))
    model.set_params(**{name: 9.0 for name in model.get_params() if name.endswith("width")})
    model.fit(2 * X, 1 - y)
    assert_allclose(lazy.compute(), expected, atol=1e-12)
