"""Keeping the cost from growing: cells are matched in a sample, and each other cell moves as its nearest there does."""

import numpy as np

from cellgauge.matrices import small_blocks
from cellgauge.methods.integration._groups import group_members

LEAST_OF_A_BATCH, LEAST_OF_A_LABEL = 200, 50


def choose_sample(batches: np.ndarray, labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """A random `most` cells, ascending, and more where that leaves a batch or a batch's label with few or none."""
    order = rng.permutation(len(batches))
    parts = [order[:most]]
    pairs = batches * (labels.max() + 2) + labels + 1
    for codes, least in ((batches, LEAST_OF_A_BATCH), (labels, LEAST_OF_A_LABEL), (pairs, 1)):
        parts += [order[places[:least]] for places in group_members(codes[order])]
    return np.unique(np.concatenate(parts))


def guides(points: np.ndarray, batches: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """For each cell, the place in the `sample` of its nearest cell of the same batch: itself, if it is there."""
    places = np.empty(len(batches), dtype=np.int64)
    if len(sample) < len(batches):
        for cells, candidates in zip(group_members(batches), group_members(batches[sample]), strict=True):
            places[cells] = candidates[nearest(points[cells], points[sample[candidates]])]
    places[sample] = np.arange(len(sample))
    return places


def nearest(points: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Each point's nearest candidate. In float32 this is several times as fast as scikit-learn's search."""
    halves = np.square(candidates).sum(axis=1) / 2
    blocks = small_blocks(len(points), len(candidates))
    return np.concatenate([(points[rows] @ candidates.T - halves).argmax(axis=1) for rows in blocks])
