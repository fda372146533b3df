"""Centres by orthogonal least squares, with a width to match and a stop they cannot flatter."""

from dataclasses import replace

import numpy as np

from rbflab.learning.result import Result
from rbflab.learning.selection import LAYER_CENTERS, Limits, Selection, best_size
from rbflab.scale.progress import progress
from rbflab.tuning.fixed import CenterTuner
from rbflab.tuning.samples import NEGLIGIBLE, Samples, held_out_sets


def fit_selected(tuner: CenterTuner) -> Result:
    """Return the network on selected centres."""
    problem, recipe = tuner.problem, tuner.recipe
    limits, seed = Limits(recipe.count, recipe.goal, recipe.tol), recipe.random_state
    has_target = recipe.goal is not None or recipe.tol is not None
    alpha = 0.0 if has_target and recipe.alpha == "auto" else recipe.alpha
    if not recipe.tunes_width and alpha != "auto":
        return Selection(problem, recipe.width, alpha, recipe.count, seed).fit(limits)

    # Tune on random centres: chosen ones fit the noise too, and would pass it off as signal.
    # Unpenalised selection passes over dependent candidates, so it can use a penalised width.
    tuned = tuner.tune(tuner.samples.X[: tuner.enough_centers()], alpha or "auto")
    if recipe.count:  # so few centres may need another width
        first = Selection(problem, tuned.width, tuned.alpha, recipe.count, seed).fit(
            Limits(recipe.count)
        )
        tuned = tuner.tune(first.network.centers, alpha or "auto")
    selection = Selection(problem, tuned.width, tuned.alpha if alpha else 0.0, recipe.count, seed)
    if limits == Limits():
        return cross_validated(selection, tuner.samples)
    result = selection.fit(limits)
    for _ in range(8 if recipe.tunes_width else 0):
        terms = len(result.network.centers) + selection.T.shape[1]
        exact = (
            terms >= len(problem.sites[0]) or result.history["mse"][-1] <= 1e-12 * problem.Y.var()
        )
        if exact or result.stop_reason != "no candidates":
            break
        # Wide units run out of independent directions early; narrower ones have more.
        result = Selection(
            problem, result.network.width / 1.5, result.alpha, recipe.count, seed
        ).fit(limits)
    return result


def cross_validated(selection: Selection, samples: Samples) -> Result:
    """Select afresh in each fold, and take as many centres as predict the held-out rows best."""
    folds = held_out_sets(samples.folds()[selection.rows])
    if not folds:
        return selection.fit(Limits(len(samples)))
    errors, scores = [], []
    for by_fold in progress(zip(*map(selection.held_out_errors, folds), strict=True), "sizing"):
        errors.append(np.sum(by_fold, axis=0) / np.sum(folds))
        scores.append(errors[-1] @ selection.importance + 1e-9)
        size, is_past = best_size(scores, slack=NEGLIGIBLE)
        if is_past or len(scores) == LAYER_CENTERS:
            break
    result = selection.fit(Limits(size))
    history = result.history | {"loo_error": np.mean(errors, axis=1)[: result.n_iter]}
    reason = (
        "held-out error"
        if result.stop_reason == "n_centers" and size < LAYER_CENTERS
        else result.stop_reason
    )
    return replace(result, history=history, stop_reason=reason)
