"""The fitted models to and from their states, which hold what imputing needs and no record of the training."""

from dataclasses import replace
from functools import partial

import torch

from cellgauge.models.scmultigan import compact, published
from cellgauge.models.scmultigan.clustering import Clusters, View
from cellgauge.models.scmultigan.model import ScMultiGAN
from cellgauge.models.scmultigan.recipe import RECIPES
from cellgauge.models.state import State, weights_of, with_weights


def scmultigan_state(model: ScMultiGAN) -> State:
    return {
        "networks": model.recipe.networks,
        "scale_by_cell": model.recipe.scale_by_cell,
        "weights": weights_of(model.imputer),
        "facts": {"genes": model.genes, "types": model.types, "cells": model.cells, "precision": model.precision},
    }


def scmultigan_from(state: State, device: str) -> ScMultiGAN:
    facts = state["facts"]
    build = {"compact": compact_imputer, "published": published.Imputer}[state["networks"]]
    return ScMultiGAN(
        imputer=with_weights(partial(build, facts["genes"], len(facts["types"])), state["weights"], device),
        recipe=replace(RECIPES[state["networks"]], scale_by_cell=state["scale_by_cell"]),
        losses={},
        **facts,
    )


def clusters_from(state: State) -> Clusters:
    """The inverse of `asdict`."""
    return Clusters(View(**state["view"]), state["loadings"], state["centres"])


def compact_imputer(genes: int, types: int) -> compact.Imputer:
    return compact.Imputer(types, torch.zeros(genes))
