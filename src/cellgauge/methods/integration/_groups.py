"""Cells grouped by a code, such as their batch or label."""

import numpy as np
from scipy import sparse

from cellgauge.matrices import Matrix, dense, row_blocks


def group_members(codes: np.ndarray) -> list[np.ndarray]:
    """The rows of each code that occurs, by rising code."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else []


def group_means(matrix: Matrix, codes: np.ndarray) -> np.ndarray:
    """The mean row of each code, to be indexed by code. Rows with a negative code are left out."""
    rows = np.flatnonzero(codes >= 0)
    sizes = np.bincount(codes[rows])
    shares = sparse.csc_matrix((1 / sizes[codes[rows]], (codes[rows], rows)), shape=(len(sizes), len(codes)))
    # In blocks, since the product converts the matrix to double precision.
    return dense(sum(shares[:, block] @ matrix[block] for block in row_blocks(*matrix.shape)))
