"""Supervised centres: train the centres and widths, from the other strategies' results."""

from dataclasses import replace

import numpy as np

from rbflab.arrays import Array, as_width
from rbflab.learning.output_weights import fit_layer
from rbflab.learning.problem import Problem
from rbflab.learning.result import Result
from rbflab.learning.supervised import Training, restarts, train_layer
from rbflab.learning.widths import neighbor_widths
from rbflab.tuning.fixed import CenterTuner, fit_fixed
from rbflab.tuning.samples import FULL
from rbflab.tuning.search import MAX_ITER, by_chance
from rbflab.tuning.selected import fit_selected

RESTARTS = 6


def fit_trained(tuner: CenterTuner) -> Result:
    """Train the hidden layer on most of the samples, and stop on the error of the rest."""
    problem, recipe, samples = tuner.problem, tuner.recipe, tuner.samples
    has_goal = recipe.goal is not None  # a goal is for the training error of all the samples
    rows = samples.shuffled_rows(recipe.random_state)[: 12 * FULL]
    held = (samples.folds(recipe.random_state)[rows] == 0) & (not has_goal)
    held &= 2 <= held.sum() < len(held)
    training = problem.subset(rows[~held])
    held_out = problem.subset(rows[held]) if held.any() else None
    alpha = 0.0 if has_goal and recipe.alpha == "auto" else recipe.alpha
    starter, starts = _starts(tuner, training)

    def run(centers: Array, width: Array) -> Training:
        if np.ndim(recipe.width) == 2:
            width = as_width(recipe.width, centers) if np.ndim(width) < 2 else width
        elif recipe.rule is neighbor_widths:
            width = np.broadcast_to(width, (len(centers), 1))
        penalty = starter.alpha_at(centers, width) if alpha == "auto" else alpha
        train_width = isinstance(recipe.width, str)
        return train_layer(
            training, centers, width, penalty, held_out, train_width, recipe.goal, recipe.max_iter
        )

    runs = [run(start.network.centers, start.network.width) for start in starts]
    best = runs[-1] if runs[-1].score < 0.99 * runs[0].score else runs[0]  # often one minimum
    if recipe.is_free:  # keep the start, unless held-out rows show a gain that is more than luck
        errors = best.history.get("held_out_mse")
        if errors is None or errors[best.step] > errors[0] * np.exp(-by_chance(0) / held.sum()):
            best = replace(best, network=starts[0].network, step=0, stop_reason="held-out error")
    history = best.kept_history()
    for _ in range(RESTARTS if recipe.count else 0):
        if best.stop_reason in ("goal", "max_iter") or best.score < 1e-16:
            break
        # Each restart tunes alpha afresh. A gain of under a fifth may be luck.
        tries = (run(*layer) for layer in restarts(training, best.network))
        again = next((trial for trial in tries if trial.score < 0.8 * best.score), None)
        if again is None:
            break
        best = again
        history = {key: np.append(history[key], more) for key, more in best.kept_history().items()}

    layer = problem.layer(best.network.centers, best.network.width)
    if alpha == "auto":
        untrained = best.network is starts[0].network
        alpha = starts[0].alpha if untrained else tuner.alpha_at(layer.centers, layer.width)
    result = fit_layer(problem, layer, alpha, "weights")
    history["mse"][-1:] = result.history["mse"]
    return Result(result.network, alpha, best.stop_reason, history, max(len(history["mse"]) - 1, 1))


def _starts(tuner: CenterTuner, training: Problem) -> tuple[CenterTuner, list[Result]]:
    """Return the networks to train, and the tuner that made them."""
    recipe = tuner.recipe
    # Training replaces a rule's widths, and keeps only their shape.
    width = "shared" if recipe.rule else recipe.width
    plain = replace(recipe, centers="ols", width=width, penalty="weights", max_iter=MAX_ITER)
    if np.ndim(recipe.width) == 2:
        plain = replace(plain, n_centers=recipe.count, width=tuner.pilot.width)
    if recipe.count:
        plain = replace(plain, goal=None)
    starter = CenterTuner(training if recipe.count else tuner.problem, plain)
    starter.pilot = tuner.pilot
    starts = [fit_selected(starter)]
    if recipe.count:  # with few units the error has many local minima, so try an unlike start
        starter.recipe = replace(plain, centers="kmeans")
        starts.append(fit_fixed(starter))
    return starter, starts
