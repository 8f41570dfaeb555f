"""Taking the offsets off the genes, so that what was measured stays recognisable.

An offset added to every cell would turn each zero into a small value that differs between clusters, and a rank test
would call most genes. So the offset is borne by the detected values, and reaches zeros only where it is large.
"""

from dataclasses import dataclass

import numpy as np

from cellgauge.matrices import Matrix, row_blocks
from cellgauge.methods.integration._groups import group_means
from cellgauge.methods.integration.imaae_robust.offsets import TINY, Design, of_cells

# An offset is kept in part if its square is over this multiple of its sampling variance.
OVERALL_EVIDENCE, LOCAL_EVIDENCE = 2.0, 1.1
LARGEST_SHIFT = 0.5
SMALLEST_LIFT = 0.4
UNMEASURED_SHARE = 0.01


@dataclass(frozen=True)
class Correction:
    """Batches × clusters × genes: the offsets, and the share of cells in which the gene is detected."""

    offsets: np.ndarray
    detected: np.ndarray

    def lifted_genes(self, design: Design) -> int:
        """How many genes have their zeros raised in a well-filled cluster of some batch."""
        lifted = self.offsets + LARGEST_SHIFT * self.detected < -SMALLEST_LIFT
        return int(lifted[design.weights > 0.5].any(axis=0).sum())

    def applied(self, expression: np.ndarray, memberships: np.ndarray, batches: np.ndarray) -> np.ndarray:
        offsets, detected = (of_cells(table, memberships, batches) for table in (self.offsets, self.detected))
        shifts = np.clip(offsets / (detected + TINY), -LARGEST_SHIFT, LARGEST_SHIFT)
        rest = offsets - shifts * detected
        lifts = np.where(rest < -SMALLEST_LIFT, -rest, 0)
        return np.where(expression > 0, np.maximum(expression - shifts - rest, 0), lifts)


def measured_genes(expression: Matrix, batches: np.ndarray) -> np.ndarray:
    """Batches × genes. A gene is not measured where it is never detected, or in stray counts beside another batch's."""
    rates = group_means(expression > 0, batches)
    return rates > UNMEASURED_SHARE * rates.max(axis=0)


def fit_correction(expression: np.ndarray, design: Design, measured: np.ndarray) -> Correction:
    """A batch neither moves in a gene that it did not measure, nor counts in that gene's anchors."""
    batches, clusters = design.sizes.shape
    parts = [
        _offsets(expression[:, genes], design, measured[:, genes])
        for genes in row_blocks(expression.shape[1], 8 * batches * clusters)
    ]
    return Correction(np.concatenate(parts, axis=2), design.means((expression > 0).astype(np.float32)))


def _offsets(expression: np.ndarray, design: Design, measured: np.ndarray) -> np.ndarray:
    means, counted = design.means(expression), design.weights[:, :, None] * measured[:, None]

    def pooled(table: np.ndarray) -> np.ndarray:
        return (counted * table).sum(axis=0) / counted.sum(axis=0).clip(min=TINY)

    spreads = (pooled(design.means(np.square(expression))) - np.square(pooled(means))).clip(min=0)
    overall, local = design.offsets(np.where(measured[:, None], means, pooled(means)))

    # A batch's deviation from an anchor that it is part of varies less than its mean does.
    own = design.mean_variances()
    noise = own * (1 - 2 * design.shares) + (design.shares**2 * own).sum(axis=0)
    local_noise = (design.weights**2 * noise) @ spreads
    overall_noise = (design.sizes @ spreads) / design.sizes.sum(axis=1, keepdims=True) ** 2
    overall *= _reliable_share(np.square(overall), OVERALL_EVIDENCE * overall_noise)
    local *= _reliable_share(np.square(local).sum(axis=1), LOCAL_EVIDENCE * local_noise)[:, None]
    return (overall[:, None] + local) * measured[:, None]


def _reliable_share(squares: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """James and Stein's factor."""
    return (1 - noise / squares.clip(min=TINY)).clip(min=0)
