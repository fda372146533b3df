"""Tune a unit on every sample, for one kernel: its width and alpha, and then further layers."""

from typing import Any

import numpy as np

from rbflab.arrays import Array, as_nonnegative, as_width
from rbflab.blocks import one_blas_thread
from rbflab.kernels import KernelLike
from rbflab.learning.evidence import ExactEvidence, Repeats
from rbflab.tuning.samples import FULL, GLIMPSE, TOO_FEW, Samples
from rbflab.tuning.search import (
    MAX_ITER,
    Search,
    Tuned,
    alpha_grid,
    best_alpha,
    is_tuned,
    multiples,
    search_width,
)

MOST_LAYERS = 3


class ExactTuner:
    """The searches for one group of outputs. Numbers for `width` and `alpha` are kept."""

    def __init__(self, samples: Samples, width: Any, alpha: Any, max_iter: int = MAX_ITER) -> None:
        self.samples, self.max_iter, self.tune_width = samples, max_iter, is_tuned(width, "width")
        self.alpha = None if is_tuned(alpha, "alpha", ("auto",)) else as_nonnegative(alpha, "alpha")
        self.is_free = self.tune_width and width == "auto" and self.alpha is None
        self.base = (
            samples.base_width(width == "shared") if self.tune_width else as_width(width, samples.X)
        )

    def search(self, kernel: KernelLike, size: int) -> Search:
        """Return the search on at most `size` samples."""
        part = self.samples.tame().with_neighbours(size)
        counts, scatter, freedom = part.repeats
        if self.alpha is not None:  # the scatter speaks only of alpha
            scatter, freedom = 0 * scatter, 0 * freedom
        evidence = ExactEvidence(part.as_problem(kernel), Repeats(counts, scatter, freedom))
        return Search(evidence, self.base, self.alpha, self.max_iter)

    def pilot(self, kernel: KernelLike, other: Tuned | None = None) -> Tuned:
        """Tune one layer on a few hundred samples, in the proportions of an `other` kernel's."""
        search = self.search(kernel, FULL // 2)
        if not self.tune_width:
            return search.at(self.base)
        glimpse = search if len(self.samples) <= GLIMPSE else self.search(kernel, GLIMPSE)
        if other is None:
            return search_width(glimpse, search)
        return search.refine(glimpse.rescale(other) if other.per_feature else glimpse.scan())

    def finish(self, kernel: KernelLike, tuned: Tuned) -> Tuned:
        """Go on from the pilot with more samples, and add layers while they clearly help."""
        search = self.search(kernel, FULL)
        if not self.tune_width:
            return search.at(self.base)
        if len(self.samples) > FULL // 2:
            tuned = search.refine(tuned._replace(alphas=search.at(tuned.width).alphas))
        while self.is_free and search.evidence.Y.size and len(tuned.alphas) < MOST_LAYERS:
            with one_blas_thread:
                start = min(
                    self._further_layers(search, tuned),
                    key=lambda t: search.score(t)[0],
                    default=tuned,
                )
            more = search.refine(start)
            if not more.score < tuned.score - search.chance(tuned):
                break
            tuned = more
        order = np.argsort(tuned.alphas, kind="stable")  # the strongest layer first
        return tuned._replace(widths=tuned.widths[order], alphas=tuned.alphas[order])

    def _further_layers(self, search: Search, tuned: Tuned) -> list[Tuned]:
        """Return starts with one more layer: a fine one in place of most noise, or a broad one."""
        # The first layer's proportions, but with every feature switched on again.
        shape = np.minimum(tuned.width / (tuned.width / self.base).min(), 2 * self.base)
        present, starts = (tuned.widths / shape).min(axis=1), []
        for multiple in multiples(search.evidence.centers, shape, 2):
            if np.abs(np.log2(present / multiple)).min() >= 1:
                fine, broad = np.append(tuned.alphas / 3, 0.5), np.append(tuned.alphas, tuned.alpha)
                widths = np.vstack([tuned.widths, multiple * shape])
                starts.append(
                    tuned._replace(widths=widths, alphas=fine if multiple < present[0] else broad)
                )
        return starts

    def left_out(self, kernel: KernelLike, tuned: Tuned, by_evidence: bool) -> tuple[Tuned, Array]:
        """Set alpha on all the targets, wild ones too, by the evidence or by leave-one-out error.

        Also returns each site's squared leave-one-out residual.
        """
        evidence = self.samples.with_neighbours(FULL).exact_evidence(kernel)
        if not evidence.Y.size or evidence.n < TOO_FEW:
            return tuned, np.zeros(len(evidence.Y))
        path, Q = evidence.patterns(tuned.width, tuned.further)

        def errors(alpha: float) -> Array:  # (w_i / B_ii)², from Chapter 5
            scaled = Q / (path.eigenvalues + alpha)
            return ((scaled @ (Q.T @ evidence.Y)) ** 2).sum(axis=1) / (scaled * Q).sum(axis=1) ** 2

        alpha = (
            best_alpha(path)[1]
            if by_evidence
            else min(alpha_grid(path)[::10], key=lambda a: errors(a).sum())
        )
        return tuned._replace(alphas=tuned.alphas * alpha / tuned.alpha), errors(alpha)
