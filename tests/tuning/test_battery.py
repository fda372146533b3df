"""A quick part of the battery: small problems of most families."""

import numpy as np
import pytest

from benchmarks.battery import contest
from benchmarks.battery.problems import PROBLEMS

QUICK = [
    *("diabetes", "Engel", "sunspots", "five classes", "wine", "linear (40, 8", "wide (40, 200"),
    *("season (240", "peaks (500", "clusters (200", "levels (500", "levels (150", "levels (600"),
    *("replicates (450", "copies (300", "zeros (600", "decades (300, 1", "wild (300, 2"),
    *("noise (60, 20", "simulation (30", "outputs (240", "idle (80", "uneven noise (300"),
    *("rare (300", "categories (500", "categories (400", "generated (150, 'blobs'"),
]


def case_named(start):
    return next(entry for entry in PROBLEMS if entry.name.startswith(start)).make()


@pytest.mark.parametrize("name", QUICK)
def test_no_default_loses_clearly(name):
    for estimator, ratios in contest.contest(case_named(name)).items():
        ratios.pop("true RMSE", None)
        assert max(ratios.values()) <= 1, estimator


def test_a_model_that_drops_the_season_does_lose():
    case = case_named("season (240")
    of_rivals = {name: contest.errors(rival, case) for name, rival in contest.rivals(case).items()}
    assert contest.excess("line", of_rivals["linear"], of_rivals, case)["RMSE"] > 1.5


def test_the_halves_are_large_and_alike():
    assert np.bincount([entry.half for entry in PROBLEMS]).tolist() == [0, 101, 101]
