import pytest

from rbflab import GRNN, RBFRegressor, RegularizationNetwork
from rbflab.datasets import make_franke
from rbflab.scale import progress

FITS = [
    (RBFRegressor("ols", 5, width=0.3, alpha=0), "choosing centres"),
    (RBFRegressor("kmeans", 5, width=0.3, alpha=0), "blocks"),
    (RBFRegressor("random", 5, width=0.3, solver="lms", goal=1.0), "LMS epochs"),
    (RegularizationNetwork(), "searching"),
    (GRNN("shared"), "widths"),
]


@pytest.mark.parametrize(("model", "label"), FITS)
def test_a_bar_appears_only_after_the_delay(model, label, monkeypatch, capsys):
    bar = progress.tqdm
    monkeypatch.setattr(progress, "tqdm", lambda *a, **options: bar(*a, disable=False, **options))
    for delay, shown in [(1e6, False), (0, True)]:
        monkeypatch.setattr(progress, "DELAY", delay)
        model.fit(*make_franke(60))
        assert (label in capsys.readouterr().err) == shown
