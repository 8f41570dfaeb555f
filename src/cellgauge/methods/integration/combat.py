"""ComBat, through scanpy: an empirical Bayes shift and scale for each gene and batch."""

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import dense
from cellgauge.methods.contract import Context, Method, Problem
from cellgauge.methods.integration._annotated import annotated
from cellgauge.methods.integration._groups import group_members

METHOD = Method(
    task="integration",
    origin="package",
    takes="log",
    gives="log",
    packages=("scanpy",),
    citation="Johnson, Li and Rabinovic 2007, Biostatistics, doi:10.1093/biostatistics/kxj037",
)


def run(problem: Problem, context: Context) -> np.ndarray:
    import scanpy

    batches = group_members(problem.batches)
    if min(map(len, batches)) < 2:
        raise SkipError("ComBat estimates a variance in each batch, and one batch has a single cell")

    # A gene that varies in no batch cannot be standardised, and would distort the priors of the others.
    expression = dense(problem.matrix).copy()
    varying = np.any([np.ptp(expression[rows], axis=0) > 0 for rows in batches], axis=0)
    cells = annotated(expression[:, varying].astype(np.float64), batch=problem.batches)
    with np.errstate(divide="ignore"):  # Its test of convergence divides by the variance of a gene absent from a batch.
        expression[:, varying] = scanpy.pp.combat(cells, "batch", inplace=False)
    return expression
