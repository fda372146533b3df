"""Train a generalized network as a recipe says: one strategy, then whatever it has missed."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from rbflab.arrays import Indices
from rbflab.learning.output_weights import check_center_count, fit_layer, fit_layers
from rbflab.learning.problem import Problem
from rbflab.learning.result import Result
from rbflab.tuning.fixed import CenterTuner, fit_fixed
from rbflab.tuning.outputs import Layer, side_by_side, similar_outputs
from rbflab.tuning.recipe import Recipe
from rbflab.tuning.residuals import finer_layers
from rbflab.tuning.samples import Samples
from rbflab.tuning.selected import fit_selected
from rbflab.tuning.trained import fit_trained


def train(problem: Problem, recipe: Recipe) -> tuple[Result, list[Layer]]:
    """Return the network and its layers. Classes share every unit; other outputs need not."""
    check_center_count(min(recipe.count or 0, len(problem.X)))
    groups = [np.arange(problem.Y.shape[1])]
    if recipe.is_free and not recipe.labels and len(groups[0]) > 1:
        groups = similar_outputs(Samples(problem))
    parts = [_train(problem.of_outputs(group), recipe, group) for group in groups]
    results, sizes = [result for result, _ in parts], [len(group) for group in groups]
    result = replace(results[0], network=side_by_side([each.network for each in results], groups))
    for key in {"mse", "loo_error"}.intersection(*(each.history for each in results)):
        last = [each.history[key][-1] for each in results]
        result.history[key][-1] = np.average(last, weights=sizes)

    mse = result.history["mse"][-1]
    missed = recipe.goal is not None and mse > recipe.goal + 1e-12 * np.mean(problem.Y**2)
    if missed and result.stop_reason in ("goal", "no candidates"):
        if result.stop_reason == "goal":
            result = replace(result, stop_reason="goal missed")
        warnings.warn(
            f"The training MSE is still {mse:.2g}, above goal={recipe.goal:g}. Raise the goal if "
            "the targets are noisy, or use a smaller width or alpha.",
            ConvergenceWarning,
            stacklevel=5,
        )
    return result, [layer for _, layers in parts for layer in layers]


def _train(problem: Problem, recipe: Recipe, outputs: Indices) -> tuple[Result, list[Layer]]:
    tuner = CenterTuner(problem, recipe)
    result = {"ols": fit_selected, "supervised": fit_trained}.get(recipe.strategy, fit_fixed)(tuner)
    layers = [(problem.layer(result.network.centers, result.network.width), result.alpha)]
    if recipe.is_free:
        layers += finer_layers(tuner.samples, result.network, recipe.random_state)
    final = result
    if len(layers) > 1:
        final = fit_layers(problem, *zip(*layers, strict=True))
        result = replace(result, stop_reason="residuals")
    elif recipe.penalty == "smoothness" and recipe.uses_targets:  # those searches use ||w||²
        final = fit_layer(problem, *layers[0], "smoothness")
    result.history["mse"][-1] = final.history["mse"][-1]
    described = [Layer(len(layer), layer.width[()], alpha, outputs) for layer, alpha in layers]
    return replace(result, network=final.network), described
