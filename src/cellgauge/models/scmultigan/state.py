"""The fitted models to and from their states, which hold what imputing needs and no record of the training."""

from dataclasses import asdict, replace
from functools import partial

import torch

from cellgauge.models.scmultigan import compact, published
from cellgauge.models.scmultigan.calibrated import Calibrated, CountModel
from cellgauge.models.scmultigan.calibration import Calibration
from cellgauge.models.scmultigan.clustering import Clusters, View
from cellgauge.models.scmultigan.levels import Levels
from cellgauge.models.scmultigan.model import ScMultiGAN
from cellgauge.models.scmultigan.recipe import RECIPES
from cellgauge.models.state import State, weights_of, with_weights

APPLIED_SETTINGS = ("shared_levels", "network_weight", "own_counts")


def scmultigan_state(model: ScMultiGAN) -> State:
    return {
        "networks": model.recipe.networks,
        "scale_by_cell": model.recipe.scale_by_cell,
        "weights": weights_of(model.imputer),
        "facts": {"genes": model.genes, "types": model.types, "cells": model.cells, "precision": model.precision},
    }


def scmultigan_from(state: State, device: str) -> ScMultiGAN:
    facts = state["facts"]
    build = {"compact": _compact_imputer, "published": published.Imputer}[state["networks"]]
    return ScMultiGAN(
        imputer=with_weights(partial(build, facts["genes"], len(facts["types"])), state["weights"], device),
        recipe=replace(RECIPES[state["networks"]], scale_by_cell=state["scale_by_cell"]),
        losses={},
        **facts,
    )


def clusters_from(state: State) -> Clusters:
    """The inverse of `asdict`."""
    return Clusters(View(**state["view"]), state["loadings"], state["centres"])


def calibrated_state(model: Calibrated) -> State:
    facts = {"genes": model.genes, "cells": model.cells, "dropout_rate": model.dropout_rate}
    state = {"clusters": asdict(model.clusters), "facts": facts}
    if isinstance(model.estimator, CountModel):
        return state | {"counts": _counts_state(model.estimator)}
    return state | {"dropouts": scmultigan_state(model.estimator)}


def calibrated_from(state: State) -> Calibrated:
    estimator = _counts_from(state["counts"]) if "counts" in state else scmultigan_from(state["dropouts"], "cpu")
    return Calibrated(clusters=clusters_from(state["clusters"]), estimator=estimator, **state["facts"])


def _counts_state(model: CountModel) -> State:
    return {
        "weights": weights_of(model.imputer),
        "levels": asdict(model.levels),
        "dispersions": model.dispersions,
        "total": model.total,
        "settings": {name: getattr(model.calibration, name) for name in APPLIED_SETTINGS},
    }


def _counts_from(state: State) -> CountModel:
    levels = Levels(**state["levels"])
    clusters, genes = levels.means.shape
    return CountModel(
        imputer=with_weights(partial(_compact_imputer, genes, clusters), state["weights"], "cpu"),
        levels=levels,
        dispersions=state["dispersions"],
        total=state["total"],
        calibration=Calibration(**state["settings"]),
        losses={},
    )


def _compact_imputer(genes: int, types: int) -> compact.Imputer:
    return compact.Imputer(types, torch.zeros(genes))
