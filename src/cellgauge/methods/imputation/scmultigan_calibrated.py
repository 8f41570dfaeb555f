"""Counts blended with their cluster's levels, with no labels. docs/scmultigan-calibrated.md describes the steps."""

import logging
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from cellgauge.methods.contract import Applier, Context, Method, Output, Problem
from cellgauge.models.settings import Checks

METHOD = Method(
    task="imputation",
    origin="ours",
    takes="counts",
    gives="counts",
    inductive=True,
    keeps_groups=True,
    settings="shared levels and the cells' own counts, with no network",
)

CHECK = Checks("scmultigan-calibrated")

log = logging.getLogger(__name__)


def run(
    problem: Problem, context: Context, *, clusters: int = 60, keep_groups: bool = True, max_cells: int = 10_000
) -> Output:
    from cellgauge.models.calibrated.model import fit

    CHECK.whole(1, clusters=clusters, max_cells=max_cells)
    CHECK.switch(keep_groups=keep_groups)
    counts = problem.matrix if problem.training.all() else problem.matrix[problem.training]
    model = fit(counts, clusters=clusters, max_cells=max_cells, seed=context.seed)
    return Output(
        expression=model.impute(problem.matrix, _groupings(problem) if keep_groups else ()),
        notes={"clusters": len(model.centres)},
        model=partial(dict, model=asdict(model), keep_groups=keep_groups),
    )


def restore(state: dict[str, Any], device: str) -> Applier:
    if "model" not in state:
        from cellgauge.models.calibrated.version1 import Version1

        log.warning(
            "This model is of format version 1. It gives the values that it always gave, in which tests find "
            "differences that are not in the counts, and ignores batches and conditions. Train it again."
        )
        earlier = Version1(state)
        return lambda problem, context: Output(expression=earlier.impute(problem.matrix))

    from cellgauge.models.calibrated.model import Calibrated

    model, keep_groups = Calibrated.from_state(state["model"]), state["keep_groups"]
    return lambda problem, context: Output(
        expression=model.impute(problem.matrix, _groupings(problem) if keep_groups else ())
    )


def _groupings(problem: Problem) -> list[np.ndarray]:
    return [problem.batches] if problem.conditions is None else [problem.conditions, problem.batches]
