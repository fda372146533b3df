import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from rbflab import design_matrix
from rbflab.learning.logistic import LogisticLayer


@pytest.mark.parametrize("penalty", [0.01, 1, 30])
def test_equals_scikit_learn(rng, penalty):
    X = rng.random((120, 2))
    labels = (3 * X[:, 0] + rng.normal(0, 0.5, 120)).clip(0, 2).astype(int)
    G = design_matrix(X, X[:15], 0.3)
    w, b = LogisticLayer(G, np.ones((120, 1)), np.eye(3)[labels]).fit(penalty)
    peer = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-10).fit(G, labels)
    assert_allclose(softmax(G @ w + b, axis=1), peer.predict_proba(G), atol=1e-4)
