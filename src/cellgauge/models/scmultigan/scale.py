"""The scale the networks work on: log counts per million, brought into 0…1."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cellgauge.matrices import Matrix, dense, size_factors, to_counts, to_log

MILLION = 1e6


@dataclass(frozen=True)
class Scaled:
    """Dense cells on the networks' scale, with what it takes to undo it."""

    values: np.ndarray
    factors: np.ndarray
    ceilings: np.ndarray

    def counts(self, values: np.ndarray) -> np.ndarray:
        """Other values for the same cells, back on each cell's own count scale."""
        return to_counts(values * self.ceilings, self.factors)


def scale(counts: Matrix, by_cell: bool) -> Scaled:
    """Divide by each cell's maximum, or else by the largest value possible. An empty cell comes back empty."""
    factors = size_factors(counts, MILLION)
    logged = dense(to_log(sparse.csr_matrix(counts), factors))
    ceilings = logged.max(axis=1, keepdims=True)
    if not by_cell:
        ceilings[ceilings > 0] = np.log1p(MILLION)
    logged /= np.where(ceilings > 0, ceilings, 1)
    return Scaled(logged, factors, ceilings)
