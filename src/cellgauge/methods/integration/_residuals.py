"""What sets a cell apart within its type, with each batch's part taken out."""

import numpy as np

from cellgauge.matrices import Matrix, row_blocks
from cellgauge.methods.integration._groups import group_means

# A batch with few cells of a type is drawn towards the whole type, as if it had this many more average cells.
CENTRE_PRIOR, SPREAD_PRIOR = 2, 5


def matched_residuals(points: np.ndarray, groups: np.ndarray, batches: np.ndarray, *, match: bool) -> np.ndarray:
    """Each cell's offset from its group's mean. With `match`, a group's batches get one centre and one spread.

    Matching only shifts and scales a batch's cells of a group, so the order of the distances among them stands.
    """
    residuals = points - group_means(points, groups)[groups]
    if not match:
        return residuals
    _, parts, sizes = np.unique(groups * (batches.max() + 1) + batches, return_inverse=True, return_counts=True)
    residuals -= (group_means(residuals, parts) * (sizes / (sizes + CENTRE_PRIOR))[:, None]).astype(np.float32)[parts]
    squares = np.square(residuals).sum(axis=1)
    whole = group_means(squares[:, None], groups)[groups, 0] + 1e-12
    own = (np.bincount(parts, squares)[parts] + SPREAD_PRIOR * whole) / (sizes[parts] + SPREAD_PRIOR)
    return residuals * np.sqrt(whole / own, dtype=np.float32)[:, None]


def component_loadings(matrix: Matrix, components: np.ndarray) -> np.ndarray:
    """Components × genes: what a step along each of the matrix's principal `components` does to expression."""
    scores = components - components.mean(axis=0, dtype=np.float64).astype(np.float32)
    products = np.sum([matrix[rows].T @ scores[rows] for rows in row_blocks(*matrix.shape)], axis=0, dtype=np.float64)
    gram = scores.T.astype(np.float64) @ scores
    return np.linalg.lstsq(gram, products.T, rcond=1e-8)[0].astype(np.float32)
