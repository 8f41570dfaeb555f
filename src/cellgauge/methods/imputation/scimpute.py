"""A port of scImpute: find likely dropouts with a mixture model, and predict them from similar cells."""

import numpy as np

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import cell_totals, dense, row_blocks, to_log
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.imputation._scimpute_groups import groups_by_clustering, groups_by_label
from cellgauge.methods.imputation._scimpute_mixture import OFFSET, ZERO, find_dropouts
from cellgauge.methods.vote import complete_labels

METHOD = Method(
    task="imputation",
    origin="port",
    takes="counts",
    gives="counts",
    labels="optional",
    citation="Li and Li (2018), Nature Communications 9:997, doi:10.1038/s41467-018-03405-7",
)

FEWEST_VALID_GENES = 11
MOST_DONORS = 500
RIDGE = 1e-12


def run(problem: Problem, context: Context, *, dropout_threshold: float = 0.5) -> Output:
    if not 0 <= dropout_threshold <= 1:
        raise InputError(f"scImpute's dropout_threshold is a probability, not {dropout_threshold}")
    if problem.matrix.shape[0] < 2:
        raise SkipError("scImpute needs at least 2 cells")
    totals = cell_totals(problem.matrix)
    per_million = 1e6 / np.where(totals > 0, totals, 1)[:, None]
    values = np.log10(dense(problem.matrix) * per_million + OFFSET)
    if (problem.labels != UNLABELLED).any():
        groups = groups_by_label(values, complete_labels(to_log(problem.matrix, problem.size_factors), problem.labels))
    else:
        groups = groups_by_clustering(values, max(1, problem.type_count), context.seed)

    for cells, points in groups:
        values[cells] = impute_group(values[cells], points, dropout_threshold)
    counts = ((10**values - OFFSET).clip(0) / per_million).round(2).astype(np.float32)
    left_out = len(values) - sum(len(cells) for cells, _ in groups)
    return Output(expression=counts, notes={"groups": len(groups), "cells_left_out": left_out})


def impute_group(values: np.ndarray, points: np.ndarray, threshold: float) -> np.ndarray:
    """Regress each cell's trusted values on the other cells', and predict its dropouts with the coefficients."""
    found = [find_dropouts(values.T[genes], threshold) for genes in row_blocks(*values.T.shape)]
    valid, dropouts = (np.concatenate(parts) for parts in zip(*found, strict=True))
    genes = np.flatnonzero(valid)
    imputed = values.copy()
    if len(genes) < FEWEST_VALID_GENES:
        return imputed
    observed = np.ascontiguousarray(values[:, genes])
    ceiling = observed.max(axis=0)
    for cell, dropped in enumerate(dropouts[genes].T):
        if dropped.any() and not dropped.all():
            donors = observed[choose_donors(points, cell, int((~dropped).sum()))]
            weights = nonnegative_least_squares(donors.compress(~dropped, axis=1).T, observed[cell, ~dropped])
            imputed[cell, genes[dropped]] = (weights @ donors).clip(ZERO, ceiling)[dropped]
    return imputed


def choose_donors(points: np.ndarray, cell: int, trusted: int) -> np.ndarray:
    """The other cells; only the nearest where they are too many for the trusted genes."""
    others = np.delete(np.arange(len(points)), cell)
    if len(others) < min(MOST_DONORS, trusted):
        return others
    nearest = np.argsort(np.linalg.norm(points[others] - points[cell], axis=1), kind="stable")
    return others[nearest[: MOST_DONORS if trusted > MOST_DONORS else round(2 * trusted / 3)]]


def nonnegative_least_squares(design: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Solved on the Cholesky factor of the Gram matrix, which has a row a donor instead of a row a gene."""
    from scipy import linalg, optimize

    gram = design.T @ design
    gram[np.diag_indices_from(gram)] += RIDGE * gram.trace()  # Identical donors would make it singular.
    factor = linalg.cholesky(gram)
    return optimize.nnls(factor, linalg.solve_triangular(factor, design.T @ target, trans="T"), maxiter=30 * len(gram))[
        0
    ]
