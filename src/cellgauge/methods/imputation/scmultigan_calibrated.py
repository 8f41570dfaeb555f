"""scMultiGAN with a count likelihood and no labels. docs/scmultigan-calibrated.md has the settings."""

from functools import partial
from typing import Any, Literal

from cellgauge.methods.contract import Applier, Context, Method, Output, Problem

METHOD = Method(
    task="imputation",
    origin="ours",
    takes="counts",
    gives="counts",
    labels="unused",
    inductive=True,
    packages=("torch",),
)


def run(
    problem: Problem,
    context: Context,
    *,
    zeros: Literal["auto", "counts", "dropouts"] = "auto",
    shared_levels: bool = True,
    evidence: float = 5.0,
    network_weight: float = 0.65,
    least_clusters: int = 10,
    own_counts: bool = True,
    dispersion: float | None = None,
    steps: int | None = None,
    adversarial_steps: int = 0,
    max_cells: int = 4096,
    clusters: int | None = None,
) -> Output:
    from cellgauge.models.scmultigan.calibrated import CountModel, fit
    from cellgauge.models.scmultigan.calibration import Calibration
    from cellgauge.models.scmultigan.state import calibrated_state

    calibration = Calibration(
        zeros=zeros,
        shared_levels=shared_levels,
        evidence=evidence,
        network_weight=network_weight,
        least_clusters=least_clusters,
        own_counts=own_counts,
        dispersion=dispersion,
        steps=steps,
        adversarial_steps=adversarial_steps,
        max_cells=max_cells,
    )
    counts = problem.matrix if problem.training.all() else problem.matrix[problem.training]
    model = fit(counts, problem.type_count if clusters is None else clusters, calibration, seed=context.seed)
    return Output(
        expression=model.impute(problem.matrix),
        losses=model.estimator.losses,
        notes={
            "zeros": "counts" if isinstance(model.estimator, CountModel) else "dropouts",
            "dropout_rate": model.dropout_rate,
            "training_cells": model.cells,
            "clusters": len(model.clusters.centres),
        },
        model=partial(calibrated_state, model),
    )


def restore(state: dict[str, Any], device: str) -> Applier:
    from cellgauge.models.scmultigan.state import calibrated_from

    model = calibrated_from(state)
    return lambda problem, context: Output(expression=model.impute(problem.matrix))
