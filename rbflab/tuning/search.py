"""Find the most probable width and alpha: scan every width, then follow the gradient."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rbflab.arrays import Array
from rbflab.blocks import one_blas_thread
from rbflab.distances import SquaredDistances
from rbflab.learning.evidence import AlphaPath, Evidence
from rbflab.learning.exact import Further
from rbflab.learning.lbfgs import descend
from rbflab.tuning.samples import IGNORED, TOO_FEW

MAX_ITER = 200
WIDEST = 32  # times the cloud of samples: such units act as a linear model
# Weak priors, which decide only when the data do not: standard deviations of the logarithms.
WIDTH_SPREAD, FEATURE_SPREAD, ALPHA_SPREAD = 2.0, 1.5, 5.0
USUAL_WIDTH, USUAL_ALPHA = 4.0, 0.1


class Tuned(NamedTuple):
    """A width and an alpha for each layer, their score, and the steps taken to find them."""

    widths: Array
    alphas: Array
    score: float = 0.0  # -2 ln(evidence * prior)
    n_iter: int = 0
    per_feature: bool = False

    @property
    def width(self) -> Array:
        return self.widths[0]

    @property
    def alpha(self) -> float:
        return float(self.alphas[0])

    @property
    def further(self) -> Further:
        return list(zip(self.widths[1:], self.alpha / self.alphas[1:], strict=True))


def one_layer(width: Any, alpha: float, score: float = 0.0) -> Tuned:
    """Return these numbers as the result of a search."""
    return Tuned(np.array([width]), np.array([float(alpha)]), score)


def is_tuned(value: Any, name: str, choices: tuple[str, ...] = ("auto", "shared")) -> bool:
    """Say whether a parameter is one of the words in `choices`, and refuse any other word."""
    if isinstance(value, str) and value not in choices:
        raise ValueError(f"{name} must be numeric or one of {choices}, not {value!r}.")
    return isinstance(value, str)


def by_chance(n_parameters: float) -> float:
    """Return how far so many more parameters may lower a score by fitting nothing but noise."""
    return 6.0 + 1.5 * n_parameters


def feature_prior(log_widths: Array, spread: float) -> tuple[float, Array]:
    """Return -2 ln(prior) and its gradient, if each ln(width) lies about `spread` from their mean.

    This stops a handful of samples from driving the widths apart. Real evidence outweighs it.
    """
    deviations = (log_widths - log_widths.mean(axis=-1, keepdims=True)) / spread
    return float((deviations**2).sum()), 2 * deviations / spread


def spacing(points: Array, width: Array, probes: int = 400) -> float:
    """Return the distance between the closer neighbours among these points, in widths."""
    blocks = SquaredDistances(points, width).blocks(points[:: len(points) // probes + 1])
    nearest = np.concatenate([s2.min(axis=1, where=s2 > 0, initial=np.inf) for _, s2 in blocks])
    return float(np.sqrt(np.quantile(nearest, 0.1, method="lower").clip(1e-30, 1)))


def multiples(points: Array, width: Array, widest: float = WIDEST) -> Array:
    """Return the factors on `width` that are worth trying, by halves.

    They end where neighbouring units no longer overlap, as those cannot be told from noise.
    """
    return widest * 0.5 ** np.arange(max(1, np.log2(widest / spacing(points, width)) + 1.4))


def alpha_grid(path: AlphaPath) -> Array:
    """Return penalties from the least that can be solved to one that leaves only the tail."""
    return path.least_alpha * np.logspace(0, 17, 341)


def best_alpha(path: AlphaPath, given: float | None = None) -> tuple[float, float]:
    """Return the least score on a path, and the alpha that gives it."""
    if not path.eigenvalues.size:
        return np.inf, USUAL_ALPHA if given is None else given
    if given is not None:
        if given + path.eigenvalues.min() <= path.least_alpha:  # cannot be solved at this width
            return np.inf, given
        return path(np.array([max(given, 1e-3 * path.least_alpha)]))[0], given
    alphas = alpha_grid(path)
    scores = path(alphas) + (np.log(alphas / USUAL_ALPHA) / ALPHA_SPREAD) ** 2
    return scores.min(), alphas[scores.argmin()]


class Search:
    """The search on one evidence. `base` is the prior's width; an `alpha` that is given is kept."""

    def __init__(
        self, evidence: Evidence, base: Array, alpha: float | None = None, max_iter: int = MAX_ITER
    ) -> None:
        self.evidence, self.base, self.alpha, self.max_iter = evidence, base, alpha, max_iter
        if alpha is None and evidence.n < TOO_FEW:  # so take the targets at face value
            self.alpha = 1e-8
        self.varying = np.flatnonzero(np.ravel(base) < IGNORED)

    def chance(self, tuned: Tuned) -> float:
        """Return what a layer like these may gain by luck. Outputs may repeat each other's luck."""
        n_widths = min(len(self.varying), self.evidence.n) if tuned.per_feature else 1
        return self.evidence.Y.shape[1] * by_chance(n_widths)

    def at(self, width: Array) -> Tuned:
        """Return the best alpha at this width."""
        if not self.evidence.Y.size:  # the tail fits everything
            return one_layer(width, USUAL_ALPHA if self.alpha is None else self.alpha)
        with one_blas_thread:  # at these sizes, waking BLAS's threads costs more than they save
            score, alpha = best_alpha(self.evidence.path(width), self.alpha)
        return one_layer(width, alpha, score)

    def best_of(self, widths: Iterable[Array]) -> Tuned:
        """Return the best of these widths, each with its best alpha."""
        tries = [self.at(width) for width in widths]
        tries = [
            each._replace(score=each.score + self._prior(self._logs(each))[0]) for each in tries
        ]
        return min(reversed(tries), key=lambda each: each.score)  # the narrowest, if none solves

    def scan(self) -> Tuned:
        """Return the best multiple of the base width."""
        return self.best_of(self.base * m for m in multiples(self.evidence.centers, self.base))

    def rescale(self, start: Tuned) -> Tuned:
        """Return the best multiple of a width that suited other units."""
        best = self.best_of(start.width * m for m in (4, 2, 1, 0.5))
        return best._replace(per_feature=start.per_feature)

    def _logs(self, tuned: Tuned) -> Array:
        return np.log(tuned.widths / self.base).reshape(len(tuned.widths), -1)[:, self.varying]

    @staticmethod
    def _prior(logs: Array) -> tuple[float, Array]:
        if not logs.size:
            return 0.0, logs
        apart, by_apart = feature_prior(logs, FEATURE_SPREAD)
        size = (logs.mean(axis=1, keepdims=True) - np.log(USUAL_WIDTH)) / WIDTH_SPREAD
        return apart + (size**2).sum(), by_apart + 2 * size / WIDTH_SPREAD / logs.shape[1]

    def score(self, tuned: Tuned) -> tuple[float, Array, Array]:
        """Return the score, and its gradients by the varying ln(width) and by ln(alpha)."""
        value, by_widths, by_alphas = self.evidence.of_layers(tuned.widths, tuned.alphas)
        prior, by_prior = self._prior(self._logs(tuned))
        by_widths = by_widths.reshape(len(by_widths), -1)[:, self.varying] + by_prior
        if self.alpha is not None:
            return value + prior, by_widths, 0 * by_alphas
        unusual = np.log(tuned.alphas / USUAL_ALPHA) / ALPHA_SPREAD
        return (
            value + prior + float(unusual @ unusual),
            by_widths,
            by_alphas + 2 * unusual / ALPHA_SPREAD,
        )

    def refine(self, start: Tuned) -> Tuned:
        """Follow the gradient. Unless `start.per_feature`, each layer keeps its proportions."""
        if not (self.evidence.Y.size and self.varying.size):
            return start
        n_layers = len(start.alphas)

        def moved(point: Array) -> Tuned:
            widths = start.widths.reshape(n_layers, -1).copy()
            widths[:, self.varying] *= np.exp(point[n_layers:]).reshape(n_layers, -1)
            alphas = start.alphas * np.exp(point[:n_layers])
            return start._replace(widths=widths.reshape(start.widths.shape), alphas=alphas)

        def objective(point: Array) -> tuple[float, Array]:
            value, by_widths, by_alphas = self.score(moved(point))
            return value, np.append(by_alphas, by_widths.sum(axis=1) if tied else by_widths)

        tied = not start.per_feature
        size = n_layers * (1 if tied else len(self.varying))
        # A common width stays near the scan's best. Beyond it lies the plateau of lone units.
        bounds = [(-25.0, 25.0)] * n_layers + [(-1.0, 3.0) if tied else (-8.0, 8.0)] * size
        tolerance = max(0.5, self.evidence.Y.size / 1_000)
        with one_blas_thread:
            point, n_iter = descend(
                objective, np.zeros(len(bounds)), self.max_iter, tolerance, bounds
            )
            return moved(point)._replace(score=objective(point)[0], n_iter=start.n_iter + n_iter)


def search_width(glimpse: Search, search: Search) -> Tuned:
    """Return one width in standard units, or one per feature if the gain is more than chance.

    The `glimpse` sees fewer samples, and finds where `search` should start.
    """
    scanned = glimpse.scan()
    common = search.refine(search.at(scanned.width))
    if len(search.varying) < 2:
        return common
    # Among many features, one that matters can look like noise at any common width. A start with
    # little penalty has to explain the targets, and so finds it.
    bold = one_layer(search.base / 4, 0.01 if search.alpha is None else search.alpha)
    ends = [glimpse.refine(start._replace(per_feature=True)) for start in (scanned, bold)]
    own = ends[1] if ends[1].score < ends[0].score - 1 else ends[0]  # often one minimum
    if search is not glimpse:
        # A few samples miss weak effects and switch those features off. No gradient leads back
        # from a huge width, so give every feature a fresh chance.
        cap = search.base * max(1.0, (own.width / search.base).min())
        own = search.refine(search.at(np.minimum(own.width, cap))._replace(per_feature=True))
    return own if own.score < common.score - search.chance(own) else common
