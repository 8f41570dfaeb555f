"""The anchor: what each training tuple's members are taught to become."""

import numpy as np
from scipy import sparse

from cellgauge.matrices import Matrix, dense, row_blocks
from cellgauge.models.imaae.pairing import Tuples


def most_varied_batch(matrix: Matrix, batches: np.ndarray) -> int:
    """The batch whose genes' standard deviations have the largest sum. Negative batches are left out."""
    present = np.unique(batches[batches >= 0])
    sums, squares = np.zeros((2, len(present), matrix.shape[1]))
    for rows in row_blocks(*matrix.shape):
        members = sparse.csr_matrix(present[:, None] == batches[rows], dtype=np.float64)
        block = sparse.csr_matrix(matrix[rows])
        sums += (members @ block).toarray()
        squares += (members @ block.power(2)).toarray()
    sizes = np.bincount(batches[batches >= 0])[present, None]
    deviations = np.sqrt((squares / sizes - (sums / sizes) ** 2).clip(min=0))
    return int(present[deviations.sum(axis=1).argmax()])


def tuple_targets(matrix: Matrix, batches: np.ndarray, tuples: Tuples, anchor: int | None) -> np.ndarray:
    """A row a tuple: its member from the `anchor` batch or, where it has none, the mean of its members."""
    anchoring = batches[tuples.cells] == anchor
    counted = anchoring | ~np.isin(tuples.numbers, tuples.numbers[anchoring])
    numbers, cells = tuples.numbers[counted], tuples.cells[counted]
    sizes = np.bincount(numbers)
    means = sparse.csr_matrix((1 / sizes[numbers], (numbers, cells)), (len(sizes), matrix.shape[0]), dtype=np.float32)
    return dense(means @ matrix)
