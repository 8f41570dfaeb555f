"""To and from cells of unit length, on which MNN and Scanorama work."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from cellgauge.matrices import Matrix


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row over its length. A row of zeros stays one."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def typical_length(log_expression: Matrix) -> float:
    """The one factor that takes unit-length cells back to the log scale without changing their geometry."""
    return float(linalg.norm(sparse.csr_matrix(log_expression), axis=1).mean())
