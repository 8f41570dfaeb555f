"""Single cells against bulk samples of the same cell lines."""

import numpy as np

from cellgauge.matrices import size_factors
from cellgauge.metrics.correlation import row_pearson

CELL_PAIRS = 200


def bulk_profile(samples: np.ndarray, depth: float) -> np.ndarray:
    """The mean over samples of ln(1 + count), each sample first brought to the cells' `depth`."""
    return np.log1p(samples / size_factors(samples, depth)[:, None]).mean(axis=0)


def fold_change_pearson(first: np.ndarray, second: np.ndarray, bulk_change: np.ndarray, seed: int = 0) -> np.ndarray:
    """For random pairs of cells, one from each line, the correlation of their log fold changes with the bulk's."""
    rng = np.random.default_rng(seed)
    changes = first[rng.integers(len(first), size=CELL_PAIRS)] - second[rng.integers(len(second), size=CELL_PAIRS)]
    return row_pearson(changes, bulk_change)
