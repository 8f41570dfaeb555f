"""scMultiGAN, with compact networks or the authors' own. docs/scmultigan.md has the settings and the departures."""

from __future__ import annotations

import math
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import to_log
from cellgauge.methods.contract import UNLABELLED, Applier, Context, Method, Output, Problem
from cellgauge.methods.vote import complete_labels
from cellgauge.models.scmultigan.recipe import RECIPES, Recipe
from cellgauge.models.settings import Checks, given

if TYPE_CHECKING:
    from cellgauge.models.scmultigan.clustering import Clusters
    from cellgauge.models.scmultigan.model import ScMultiGAN
    from cellgauge.models.state import State
    from cellgauge.models.training import Precision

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

CHECK = Checks("scMultiGAN")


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

    CHECK.one_of(tuple(RECIPES), networks=networks)
    CHECK.one_of(get_args(Precision), precision=precision)
    CHECK.whole(1, **given(epochs=epochs, max_cells=max_cells, clusters=clusters))
    CHECK.whole(2, **given(batch_size=batch_size))
    CHECK.number(math.inf, **given(adversarial_weight=adversarial_weight, cpu_minutes=cpu_minutes))
    if not problem.training.any():
        raise InputError("scMultiGAN was given no cells to train on")
    recipe = _recipe(
        networks, epochs=epochs, batch_size=batch_size, max_cells=max_cells, adversarial_weight=adversarial_weight
    )
    if networks == "published" and context.device == "cpu":
        _skip_if_costly(problem, recipe, context.threads, precision, cpu_minutes)

    labels, taught, source, found = _labels(problem, clusters or problem.type_count, context.seed)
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
        model=partial(_state, model, found, problem),
    )


def restore(state: State, device: str) -> Applier:
    from cellgauge.models.scmultigan.state import clusters_from, scmultigan_from

    model = scmultigan_from(state["model"], device)
    found = clusters_from(state["clusters"]) if "clusters" in state else None

    def apply(problem: Problem, context: Context) -> Output:
        places = found.assign(problem.matrix) if found else _places_among(state["type_names"], problem)
        return Output(expression=model.impute(problem.matrix, model.types[places], context.seed))

    return apply


def _state(model: ScMultiGAN, found: Clusters | None, problem: Problem) -> State:
    """With what labels new cells: a centre or a name for each type that the networks know."""
    from cellgauge.models.scmultigan.state import scmultigan_state

    state = {"model": scmultigan_state(model)}
    if found:
        return state | {"clusters": asdict(replace(found, centres=found.centres[model.types]))}
    return state | {"type_names": [problem.label_names[label] for label in model.types]}


def _places_among(names: list[str], problem: Problem) -> np.ndarray:
    """Each cell's place among the model's types. Cells of no type or another are voted on."""
    places = [names.index(name) if name in names else UNLABELLED for name in problem.label_names]
    labels = np.array([*places, UNLABELLED])[problem.labels]
    if (labels == UNLABELLED).all():
        raise InputError(
            f"the model was trained with labels such as {names[0]!r}, and no cell here has one of them; "
            "name their column with --label-key, or train a model without labels"
        )
    return _voted(problem, labels)


def _voted(problem: Problem, labels: np.ndarray) -> np.ndarray:
    return complete_labels(to_log(problem.matrix, problem.size_factors), labels)


def _labels(problem: Problem, clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray, str, Clusters | None]:
    """A label for every cell, the cells to train on, where the labels came from, and any clusters that gave them."""
    from cellgauge.models.scmultigan.clustering import fit_clusters

    taught = problem.training & (problem.labels != UNLABELLED)
    if not taught.any():
        counts = problem.matrix if problem.training.all() else problem.matrix[problem.training]
        found = fit_clusters(counts, clusters, seed)
        return found.assign(problem.matrix), problem.training, "own clusters", found

    # The networks know nothing of a type that no training cell has, so its cells are voted on too.
    known = np.isin(problem.labels, problem.labels[taught])
    if known.all():
        return problem.labels, taught, "given", None
    return _voted(problem, np.where(known, problem.labels, UNLABELLED)), taught, "given and voted", None


def _recipe(networks: str, **settings: Any) -> Recipe:
    changes: dict[str, Any] = given(**settings)
    if "epochs" in changes:
        changes["min_steps"] = 1
    return replace(RECIPES[networks], **changes)


def _skip_if_costly(problem: Problem, recipe: Recipe, threads: int, precision: Precision, limit: float) -> None:
    import torch

    from cellgauge.models.scmultigan.cost import published_cpu_seconds
    from cellgauge.models.training import choose_precision

    cells, genes = int(problem.training.sum()), problem.matrix.shape[1]
    precision = choose_precision(precision, torch.device("cpu"))
    minutes = published_cpu_seconds(cells, genes, problem.type_count, recipe, threads, precision) / 60
    if minutes > limit:
        cost = f"{minutes / 60:,.0f} hours" if minutes >= 120 else f"{math.ceil(minutes)} minutes"
        raise SkipError(
            f"the published networks need a GPU: {cells:,} cells × {genes:,} genes would take about {cost} on "
            f"{threads} CPU {'core' if threads == 1 else 'cores'} (raise the setting cpu_minutes to run them anyway)"
        )
