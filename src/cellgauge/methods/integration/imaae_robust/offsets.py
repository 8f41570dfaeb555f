"""Each batch's offset from the balanced anchor of each soft cluster, in components or in genes."""

import numpy as np

from cellgauge.matrices import Matrix, dense
from cellgauge.methods.integration._groups import group_members

HALF_WEIGHT_CELLS = 3.5
RIDGE = 0.01  # A batch that shares no cluster with another is not moved.
TINY = 1e-8


class Design:
    """Which cells of which batch make up each cluster. Tables are batches × clusters, and then × features.

    A cluster's anchor weighs its batches equally, however many cells each has, unless that is only a few strays. A
    batch's offset from it is the batch's `overall` one, over all clusters, plus a `local` one. Where a batch is alone
    in a cluster or nearly absent from it, only the overall offset is left, so a type of one batch keeps its place.
    """

    def __init__(self, memberships: np.ndarray, batches: np.ndarray) -> None:
        self._parts = [(cells, memberships[cells]) for cells in group_members(batches)]
        self.sizes = np.stack([part.sum(axis=0) for _, part in self._parts]) + TINY
        self.weights = self.sizes**2 / (self.sizes**2 + HALF_WEIGHT_CELLS**2)
        self.shares = self.weights / self.weights.sum(axis=0).clip(min=TINY)
        overlaps = (self.weights @ self.shares.T).astype(np.float64)
        self.shared_clusters = overlaps.sum(axis=1) - overlaps.diagonal()
        self._solver = np.linalg.inv(np.diag(overlaps.sum(axis=1) + RIDGE) - overlaps).astype(np.float32)

    def means(self, values: Matrix) -> np.ndarray:
        return np.stack([dense(part.T @ values[cells]) for cells, part in self._parts]) / self.sizes[:, :, None]

    def mean_variances(self) -> np.ndarray:
        """The sampling variance of each of the `means`, for values of variance 1."""
        return np.stack([np.square(part).sum(axis=0) for _, part in self._parts]) / self.sizes**2

    def anchors(self, means: np.ndarray) -> np.ndarray:
        return np.einsum("bk,bkf->kf", self.shares, means)

    def offsets(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The overall offsets, batches × features, and the local ones."""
        deviations = means - self.anchors(means)
        overall = self._solver @ np.einsum("bk,bkf->bf", self.weights, deviations)
        deviations -= overall[:, None] - self.shares.T @ overall
        return overall, self.weights[:, :, None] * deviations

    def table(self, values: Matrix) -> np.ndarray:
        """The whole offsets of these values."""
        overall, local = self.offsets(self.means(values))
        return overall[:, None] + local


def of_cells(table: np.ndarray, memberships: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Cells × features: each cell's blend of its batch's rows of the `table`."""
    blended = np.empty((len(batches), table.shape[2]), dtype=np.float32)
    for cells in group_members(batches):
        blended[cells] = memberships[cells] @ table[batches[cells[0]]]
    return blended
