"""Nearest-neighbour graphs of cells."""

import numpy as np
from scipy import sparse


def neighbour_graph(points: np.ndarray, size: int) -> sparse.csr_matrix:
    """A row a cell, holding 1 at itself and at its `size` − 1 nearest cells."""
    from sklearn.neighbors import kneighbors_graph

    itself = sparse.identity(len(points), dtype=np.float32, format="csr")
    others = min(size, len(points)) - 1
    return (itself + kneighbors_graph(points, others)).astype(np.float32) if others else itself
