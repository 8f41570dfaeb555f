"""Rebuilding expression from a type's centre, IMAAE's decoding, and the measured residuals."""

from collections.abc import Callable, Iterator

import numpy as np

from cellgauge.matrices import Matrix, small_blocks
from cellgauge.methods.integration._groups import group_means, group_members

CELLS_FOR_A_CENTRE = 500
FEWEST_IN_A_BATCH = 3
LEAST_RELATIVE_FREQUENCY = 0.1

Decoder = Callable[[np.ndarray], np.ndarray]


def well_represented(groups: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Marks the cells whose group is more than a few strays in their batch. Every group keeps some cells.

    IMAAE weighs a type's batches equally, so one stray would drag a type that only another batch has halfway to itself.
    """
    counts = np.zeros((groups.max() + 1, batches.max() + 1))
    np.add.at(counts, (groups, batches), 1)
    enough = counts >= counts.max(axis=1, keepdims=True).clip(max=FEWEST_IN_A_BATCH)
    frequencies = enough * counts / counts.sum(axis=0).clip(min=1)
    return (frequencies >= LEAST_RELATIVE_FREQUENCY * frequencies.max(axis=1, keepdims=True))[groups, batches]


def balanced_centres(matrix: Matrix, groups: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """A row a group, from 0: the mean of its batches' means, which is what IMAAE's targets average to."""
    width, counted = batches.max() + 1, groups >= 0
    parts = np.full_like(groups, -1)
    keys, parts[counted] = np.unique((groups * width + batches)[counted], return_inverse=True)
    return group_means(group_means(matrix, parts), keys // width)


def decoded_centres(decode: Decoder, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A row a group, from 0: the mean decoding of a sample of its cells. Negative groups are left out."""
    members = [cells for cells in group_members(groups) if groups[cells[0]] >= 0]
    return np.stack([decode(rng.permutation(cells)[:CELLS_FOR_A_CENTRE]).mean(axis=0) for cells in members])


def restore(
    decode: Decoder,
    groups: np.ndarray,
    centres: np.ndarray,
    decoded: np.ndarray,
    spreads: np.ndarray,
    residuals: np.ndarray,
    loadings: np.ndarray,
) -> Iterator[np.ndarray]:
    """Blocks of cells, each at its group's centre plus `spreads` times its offset, and never negative.

    Along the `loadings`, whose rows are orthonormal, the offset is the cell's residual. Elsewhere it is that of its
    decoding from the group's mean, `decoded`.
    """
    for rows in small_blocks(len(groups), centres.shape[1]):
        block = decode(np.arange(rows.start, rows.stop))
        block -= decoded[groups[rows]]
        block += (residuals[rows] - block @ loadings.T) @ loadings
        block *= spreads[rows, None]
        block += centres[groups[rows]]
        yield np.maximum(block, 0, out=block)
