"""Cells grouped by a code, such as their batch or label."""

import numpy as np
from scipy import sparse

from cellgauge.matrices import Matrix, dense


def group_members(codes: np.ndarray) -> list[np.ndarray]:
    """The rows of each code that occurs, by rising code."""
    return [np.flatnonzero(codes == code) for code in np.unique(codes)]


def group_means(matrix: Matrix, codes: np.ndarray) -> np.ndarray:
    """The mean row of each code, to be indexed by code. Rows with a negative code are left out."""
    rows = np.flatnonzero(codes >= 0)
    sizes = np.bincount(codes[rows])
    shares = sparse.csr_matrix((1 / sizes[codes[rows]], (codes[rows], rows)), shape=(len(sizes), len(codes)))
    return dense(shares @ matrix)
