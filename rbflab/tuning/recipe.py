"""The choices that describe how to train a generalized network, checked once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rbflab.arrays import Seed, as_integer, as_nonnegative
from rbflab.learning.output_weights import PENALTIES
from rbflab.learning.widths import RULES
from rbflab.tuning.search import is_tuned

STRATEGIES = ("random", "kmeans", "supervised", "ols")


@dataclass(frozen=True)
class Recipe:
    """How to train. The fields are `RBFRegressor`'s parameters, and are documented there."""

    centers: Any = "ols"
    n_centers: Any = "auto"
    width: Any = "auto"
    alpha: Any = "auto"
    penalty: str = "weights"
    goal: float | None = None
    tol: float | None = None
    solver: str = "direct"
    learning_rate: float = 0.5
    max_iter: int = 1_000
    random_state: Seed = 0
    labels: bool = False  # the targets are one-hot

    def __post_init__(self) -> None:
        is_tuned(self.centers, "centers", STRATEGIES)
        is_tuned(self.width, "width", ("auto", "shared", *RULES))
        as_integer(self.max_iter, "max_iter", 1)
        if not is_tuned(self.n_centers, "n_centers", ("auto",)):
            as_integer(self.n_centers, "n_centers", 1)
        if not is_tuned(self.alpha, "alpha", ("auto",)):
            as_nonnegative(self.alpha, "alpha")
        for name in ["goal", "tol"]:
            if getattr(self, name) is not None:
                as_nonnegative(getattr(self, name), name)
        for name, choices in [("penalty", PENALTIES), ("solver", ("direct", "lms"))]:
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        if self.solver == "lms" and (self.uses_targets or self.alpha not in ("auto", 0)):
            raise ValueError(
                "solver='lms' trains fixed centres with no penalty. Use centers='random', "
                "'kmeans' or an array, and leave alpha out."
            )
        if self.penalty == "smoothness" and self.alpha == "auto":
            raise ValueError("penalty='smoothness' needs a number for alpha.")
        iterates = self.uses_targets or self.solver == "lms"
        for name, applies, where in [
            ("goal", iterates, "centers='ols' or 'supervised', or solver='lms'"),
            ("tol", self.strategy == "ols", "centers='ols'"),
            ("learning_rate", self.solver == "lms", "solver='lms'"),
            ("penalty", self.solver == "direct", "solver='direct'"),
            (
                "n_centers",
                self.strategy != "given" or self.n_centers == len(np.atleast_1d(self.centers)),
                "centres that are not given",
            ),
        ]:
            if not applies and getattr(self, name) != getattr(Recipe, name):
                raise ValueError(
                    f"{name}={getattr(self, name)!r} has no effect here. It is for {where}."
                )
        if self.strategy == "ols" and self.rule:
            raise ValueError(
                f"width={self.width!r} is computed from the centres, but OLS needs the width to "
                "choose them. Use centers='random' or 'kmeans', or width='shared'."
            )

    @property
    def strategy(self) -> str:
        return self.centers if isinstance(self.centers, str) else "given"

    @property
    def uses_targets(self) -> bool:
        return self.strategy in ("ols", "supervised")

    @property
    def rule(self) -> Any:
        return RULES.get(self.width) if isinstance(self.width, str) else None

    @property
    def count(self) -> int | None:
        if self.n_centers == "auto":
            return len(self.width) if np.ndim(self.width) == 2 else None
        return int(self.n_centers)

    @property
    def tunes_width(self) -> bool:
        return isinstance(self.width, str) and not self.rule

    @property
    def tunes_features(self) -> bool:
        return self.tunes_width and self.width == "auto"

    @property
    def is_free(self) -> bool:
        """Say whether the size, width and alpha are all left to us, so that layers may be added."""
        automatic = all(
            isinstance(each, str) and each == "auto"
            for each in (self.n_centers, self.width, self.alpha)
        )
        aimed = self.goal is not None or self.tol is not None
        return automatic and not aimed and self.strategy != "given" and self.solver == "direct"
