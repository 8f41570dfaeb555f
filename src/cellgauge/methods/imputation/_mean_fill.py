"""Filling zeros with the mean of the values that are not zero."""

from collections.abc import Iterator

import numpy as np

from cellgauge.matrices import Matrix, dense, row_blocks


def nonzero_means(matrix: Matrix) -> np.ndarray:
    """Each gene's mean over the cells that express it, or 0 if none does."""
    sums = np.asarray(matrix.sum(axis=0, dtype=np.float64)).ravel()
    expressing = np.asarray((matrix > 0).sum(axis=0)).ravel()
    return (sums / np.maximum(expressing, 1)).astype(np.float32)


def fill_zeros(matrix: Matrix, profiles: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """Blocks of `matrix`, with each cell's zeros taken from its group's row of `profiles`."""
    for rows in row_blocks(*matrix.shape):
        block = dense(matrix[rows])
        yield np.where(block > 0, block, profiles[groups[rows]])
