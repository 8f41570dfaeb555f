"""Choosing cells: by group, and at random where a metric's cost is quadratic."""

import numpy as np


def sample(count: int, most: int, seed: int) -> np.ndarray:
    """Ascending positions below `count`: all of them, or a random `most`."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def codes(labels: np.ndarray) -> np.ndarray:
    """Each label's position among the sorted distinct labels."""
    return np.unique(labels, return_inverse=True)[1]


def groups(*labellings: np.ndarray) -> list[np.ndarray]:
    """The positions of the cells with each combination of labels that occurs."""
    combined = np.zeros(len(labellings[0]), dtype=np.int64)
    for labels in labellings:
        combined = combined * len(combined) + codes(labels)
    return [np.flatnonzero(combined == code) for code in np.unique(combined)]
