"""Cells × genes matrices: their types, their two scales, and their principal components."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix

BLOCK_ENTRIES = 2**24
COMPONENTS = 50
FITTED_CELLS = 30_000


def dense(matrix: Matrix) -> np.ndarray:
    """The matrix as a float32 array, which may share memory with it."""
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), dtype=np.float32)


def row_blocks(cells: int, genes: int) -> Iterator[slice]:
    """Consecutive runs of cells, each about 64 MB when dense."""
    step = max(1, BLOCK_ENTRIES // max(1, genes))
    for start in range(0, cells, step):
        yield slice(start, min(start + step, cells))


def cell_totals(matrix: Matrix) -> np.ndarray:
    return np.asarray(matrix.sum(axis=1, dtype=np.float64)).ravel()


def size_factors(counts: Matrix, target: float | None = None) -> np.ndarray:
    """Each cell's total over `target`, by default the median total. An empty cell gets 1."""
    totals = cell_totals(counts)
    seen = totals > 0
    factors = np.ones(len(totals), dtype=np.float32)
    if seen.any():
        factors[seen] = totals[seen] / (target or np.median(totals[seen]))
    return factors


def to_log(counts: Matrix, factors: np.ndarray) -> Matrix:
    """ln(1 + x / s), with s the cell's size factor. Sparse stays sparse."""
    if isinstance(counts, np.ndarray):
        return np.log1p(counts / factors[:, None], dtype=np.float32)
    logged = counts.astype(np.float32, copy=True)
    logged.data = np.log1p(logged.data / np.repeat(factors, np.diff(logged.indptr)), dtype=np.float32)
    return logged


def to_counts(logged: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The inverse of `to_log`."""
    return (np.expm1(logged) * factors[:, None]).astype(np.float32, copy=False)


def principal_components(matrix: Matrix, count: int = COMPONENTS) -> np.ndarray:
    """Scores on the leading components, centred and not scaled. The same matrix always gives the same scores.

    The components of a large matrix, which may be an HDF5 dataset, are fitted on an even sample of its cells.
    """
    from sklearn.decomposition import PCA

    sample = matrix[:: 1 + (matrix.shape[0] - 1) // FITTED_CELLS]
    solver = "arpack" if sparse.issparse(sample) else "randomized"
    model = PCA(max(1, min(count, min(sample.shape) - 1)), svd_solver=solver, random_state=0)
    with np.errstate(invalid="ignore"):  # A constant matrix has no variance to share out.
        model.fit(sample)
    return np.vstack([model.transform(matrix[rows]) for rows in row_blocks(*matrix.shape)], dtype=np.float32)
