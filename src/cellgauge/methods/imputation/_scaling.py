"""Rescaling cells."""

import numpy as np

from cellgauge.matrices import cell_totals


def with_totals(values: np.ndarray, totals: np.ndarray | float) -> np.ndarray:
    """Each cell scaled to its given total. An empty cell stays empty."""
    present = cell_totals(values)
    return values * (totals / np.where(present > 0, present, 1)).astype(values.dtype)[:, None]
