"""scMultiGAN, with compact networks or the authors' own. docs/scmultigan.md has the settings and the departures."""

import math
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import to_log
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.vote import complete_labels
from cellgauge.models.scmultigan.recipe import RECIPES, Recipe

METHOD = Method(
    task="imputation",
    origin="port",
    takes="counts",
    gives="counts",
    labels="optional",
    gpu=True,
    settings="compact networks, with their own losses and a short schedule",
    inductive=True,
    packages=("torch",),
    citation="Wang et al. 2023, Briefings in Bioinformatics 24:bbad384",
)

LEAST_SETTINGS = {"epochs": 1, "batch_size": 2, "max_cells": 1, "clusters": 1}


def run(
    problem: Problem,
    context: Context,
    *,
    networks: Literal["compact", "published"] = "compact",
    precision: Literal["auto", "bfloat16", "float32"] = "auto",
    epochs: int | None = None,
    batch_size: int | None = None,
    max_cells: int | None = None,
    adversarial_weight: float | None = None,
    clusters: int | None = None,
    cpu_minutes: float = 10.0,
) -> Output:
    """A setting left at None takes the value that goes with `networks`; `clusters` takes the number of types."""
    from cellgauge.models.scmultigan.model import fit
    from cellgauge.models.training import Precision

    _check_choice("networks", networks, tuple(RECIPES))
    _check_choice("precision", precision, get_args(Precision))
    _check_counts(epochs=epochs, batch_size=batch_size, max_cells=max_cells, clusters=clusters)
    _check_amounts(adversarial_weight=adversarial_weight, cpu_minutes=cpu_minutes)
    if not problem.training.any():
        raise InputError("scMultiGAN was given no cells to train on")
    recipe = _recipe(
        networks, epochs=epochs, batch_size=batch_size, max_cells=max_cells, adversarial_weight=adversarial_weight
    )
    if networks == "published" and context.device == "cpu":
        _skip_if_costly(problem, recipe, context.threads, cpu_minutes)

    labels, taught, source = _labels(problem, clusters or problem.type_count, context.seed)
    counts = problem.matrix if taught.all() else problem.matrix[taught]
    model = fit(counts, labels[taught], recipe, seed=context.seed, device=context.device, precision=precision)
    return Output(
        expression=model.impute(problem.matrix, labels, context.seed),
        losses=model.losses,
        notes={
            "networks": networks,
            "precision": model.precision,
            "steps": recipe.steps(model.cells),
            "training_cells": model.cells,
            "label_source": source,
            "types": len(model.types),
        },
    )


def _labels(problem: Problem, clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray, str]:
    """A label for every cell, the cells to train on, and where the labels came from."""
    from cellgauge.models.scmultigan.clustering import fit_clusters

    taught = problem.training & (problem.labels != UNLABELLED)
    if not taught.any():
        counts = problem.matrix if problem.training.all() else problem.matrix[problem.training]
        return fit_clusters(counts, clusters, seed).assign(problem.matrix), problem.training, "own clusters"

    # The networks know nothing of a type that no training cell has, so its cells are voted on too.
    known = np.isin(problem.labels, problem.labels[taught])
    if known.all():
        return problem.labels, taught, "given"
    log_expression = to_log(problem.matrix, problem.size_factors)
    return complete_labels(log_expression, np.where(known, problem.labels, UNLABELLED)), taught, "given and voted"


def _recipe(networks: str, **settings: Any) -> Recipe:
    changes = {name: value for name, value in settings.items() if value is not None}
    if "epochs" in changes:
        changes["min_steps"] = 1
    return replace(RECIPES[networks], **changes)


def _skip_if_costly(problem: Problem, recipe: Recipe, threads: int, limit: float) -> None:
    from cellgauge.models.scmultigan.cost import published_cpu_seconds

    cells, genes = int(problem.training.sum()), problem.matrix.shape[1]
    minutes = published_cpu_seconds(cells, genes, problem.type_count, recipe, threads) / 60
    if minutes > limit:
        cost = f"{minutes / 60:,.0f} hours" if minutes >= 120 else f"{math.ceil(minutes)} minutes"
        raise SkipError(
            f"the published networks need a GPU: {cells:,} cells × {genes:,} genes would take about {cost} on "
            f"{threads} CPU {'core' if threads == 1 else 'cores'} (raise the setting cpu_minutes to run them anyway)"
        )


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"scMultiGAN's setting {name} must be one of {', '.join(choices)}, not {value!r}")


def _check_counts(**settings: int | None) -> None:
    for name, value in settings.items():
        least = LEAST_SETTINGS[name]
        if value is not None and (type(value) is not int or value < least):
            raise InputError(f"scMultiGAN's setting {name} must be a whole number of at least {least}, not {value!r}")


def _check_amounts(**settings: float | None) -> None:
    for name, value in settings.items():
        if value is not None and not (isinstance(value, int | float) and value >= 0):
            raise InputError(f"scMultiGAN's setting {name} must be a number of at least 0, not {value!r}")
