"""Sums of counts by cluster, and the dispersions and tests that follow from them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import xlogy

TYPICAL_SHAPE = 3.0  # Weighs high and low counts against each other in the estimates of dispersion.
PRIOR_DISPERSION = 1.5  # High, since means that were fitted to the same counts understate the spread around them.
DISPERSION_RANGE = (0.1, 10.0)
GENE_PRIOR_WEIGHT = 20.0
PSEUDOCOUNT = 0.5


@dataclass(frozen=True)
class Sums:
    """Clusters × genes sums over cells, of counts x and depths s: all that levels and dispersions depend on."""

    x: np.ndarray
    xx: np.ndarray
    xs: np.ndarray
    s: np.ndarray
    ss: np.ndarray

    def totals(self) -> np.ndarray:
        """The x, s and ss that `deviance` compares, stacked. Those of several clusters add up."""
        return np.stack(np.broadcast_arrays(self.x, self.s, self.ss))

    def excess(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The variance around `means` beyond Poisson's, and what it would be at a dispersion of 1, both weighted."""
        weights, squares = 1 / np.square(1 + means / TYPICAL_SHAPE), means**2 * self.ss
        return weights * (self.xx - 2 * means * self.xs + squares - self.x), weights * squares

    def gene_dispersions(self, means: np.ndarray | None = None) -> np.ndarray:
        """By moments, around the `means` or each cluster's own, and drawn towards the prior where counts are few."""
        excess, unit = (part.sum(axis=0) for part in self.excess(self.x / self.s if means is None else means))
        return ((excess + GENE_PRIOR_WEIGHT * PRIOR_DISPERSION) / (unit + GENE_PRIOR_WEIGHT)).clip(*DISPERSION_RANGE)


def cluster_sums(counts: sparse.csr_matrix, depths: np.ndarray, labels: np.ndarray) -> Sums:
    members = sparse.csr_matrix(labels == np.arange(labels.max() + 1)[:, None], dtype=np.float64)
    x, s = counts.astype(np.float64), depths.astype(np.float64)
    by_gene = (members @ x, members @ x.power(2), members.multiply(s) @ x)
    x_sum, xx_sum, xs_sum = (total.toarray() for total in by_gene)
    return Sums(x_sum, xx_sum, xs_sum, members @ s[:, None], members @ s[:, None] ** 2)


def deviance(first: np.ndarray, second: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    """Poisson's deviance of one level against two, over the factor by which dispersion inflates it: a squared z."""
    both = first + second
    fits = [xlogy(x, x / s) for x, s, _ in (first, second, both)]
    x, s, ss = both
    return (2 * (fits[0] + fits[1] - fits[2]) / (1 + dispersions * x * ss / np.square(s))).clip(0)
