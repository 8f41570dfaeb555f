"""Harmony, through harmonypy, on the top principal components."""

import numpy as np

from cellgauge.matrices import principal_components
from cellgauge.methods.contract import Context, Method, Output, Problem

METHOD = Method(
    task="integration",
    origin="package",
    takes="log",
    gives="own",
    output="embedding",
    packages=("harmonypy",),
    citation="Korsunsky et al. 2019, Nature Methods, doi:10.1038/s41592-019-0619-0",
)


def run(problem: Problem, context: Context, *, components: int = 50, theta: float = 2.0) -> Output:
    import harmonypy

    fit = harmonypy.run_harmony(
        principal_components(problem.matrix, components).T,
        {"batch": problem.batches},
        "batch",
        theta=theta,
        random_state=context.seed,
        ncores=context.threads,
        verbose=False,
    )
    return Output(embedding=np.asarray(fit.Z_corr, dtype=np.float32), losses={"objective": fit.objective_harmony})
