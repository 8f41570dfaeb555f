"""Each gene's level in each cluster, shared between clusters that the counts cannot tell apart.

A rank test finds the smallest difference between two sets of filled zeros. Clusters therefore get exactly the same
level for a gene unless its counts show that they differ.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import xlogy

TYPICAL_SHAPE = 3.0  # Weighs high and low counts against each other in the estimates of dispersion.
PRIOR_DISPERSION = 1.5  # High, since means that were fitted to the same counts understate the spread around them.
DISPERSION_RANGE = (0.1, 10.0)
GENE_PRIOR_WEIGHT = 20.0
GROUP_PRIOR_WEIGHT = 10.0
PSEUDOCOUNT = 0.5
TINY = 1e-12


@dataclass(frozen=True)
class Levels:
    """Clusters × genes: the mean count at depth 1, and the squared coefficient of variation of the rate around it."""

    means: np.ndarray
    dispersions: np.ndarray

    def own_weights(self) -> np.ndarray:
        """A cell's own count's share of the posterior mean, at depth 1: each cell's depth would rank zeros by depth."""
        return 1 - 1 / (1 + self.means * self.dispersions)


@dataclass(frozen=True)
class Sums:
    """Clusters × genes sums over cells, of counts x and depths s: all that levels and dispersions depend on."""

    x: np.ndarray
    xx: np.ndarray
    xs: np.ndarray
    s: np.ndarray
    ss: np.ndarray

    def means(self) -> np.ndarray:
        return self.x / self.s.clip(TINY)

    def excess(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The variance around `means` beyond Poisson's, and what it would be at a dispersion of 1, both weighted."""
        weights, squares = moment_weights(means), means**2 * self.ss
        return weights * (self.xx - 2 * means * self.xs + squares - self.x), weights * squares


def fit_levels(
    counts: sparse.csr_matrix, depths: np.ndarray, labels: np.ndarray, centres: np.ndarray, evidence: float
) -> Levels:
    """`labels` index `centres`. Clusters share a level unless they differ by `evidence` standard errors."""
    sums = cluster_sums(counts, depths, labels, len(centres))
    groups = fuse(sums, centres, evidence)
    slots = (groups * counts.shape[1] + np.arange(counts.shape[1])).ravel()

    def pooled(values: np.ndarray) -> np.ndarray:
        return np.bincount(slots, np.broadcast_to(values, groups.shape).ravel())[slots].reshape(groups.shape)

    overall = sums.x.sum(axis=0) / sums.s.sum().clip(TINY)
    means = overall * (pooled(sums.x) + PSEUDOCOUNT) / (overall * pooled(sums.s) + PSEUDOCOUNT)
    excess, unit = sums.excess(means)
    of_gene = gene_dispersions(excess.sum(axis=0), unit.sum(axis=0))
    dispersions = (pooled(excess) + GROUP_PRIOR_WEIGHT * of_gene) / (pooled(unit) + GROUP_PRIOR_WEIGHT)
    return Levels(means, dispersions.clip(*DISPERSION_RANGE))


def cluster_sums(counts: sparse.csr_matrix, depths: np.ndarray, labels: np.ndarray, clusters: int) -> Sums:
    members = sparse.csr_matrix(labels == np.arange(clusters)[:, None], dtype=np.float64)
    x, s = counts.astype(np.float64), depths.astype(np.float64)
    by_gene = (members @ x, members @ x.power(2), members.multiply(s) @ x)
    x_sum, xx_sum, xs_sum = (total.toarray() for total in by_gene)
    return Sums(x_sum, xx_sum, xs_sum, members @ s[:, None], members @ s[:, None] ** 2)


def fuse(sums: Sums, centres: np.ndarray, evidence: float) -> np.ndarray:
    """Clusters × genes: the group of each cluster. Pairs are tried nearest first, each pooled with its group so far."""
    dispersions = gene_dispersions(*(part.sum(axis=0) for part in sums.excess(sums.means())))
    totals = np.stack(np.broadcast_arrays(sums.x, sums.s, sums.ss))
    groups = np.repeat(np.arange(len(centres))[:, None], len(dispersions), axis=1)
    pairs = sorted(combinations(range(len(centres)), 2), key=lambda p: np.square(centres[p[0]] - centres[p[1]]).sum())
    for first, second in pairs:
        genes = np.flatnonzero(groups[first] != groups[second])
        kept, joining = groups[first, genes], groups[second, genes]
        alike = _deviance(totals[:, kept, genes], totals[:, joining, genes], dispersions[genes]) < evidence**2
        genes, kept, joining = genes[alike], kept[alike], joining[alike]
        totals[:, kept, genes] += totals[:, joining, genes]
        groups[:, genes] = np.where(groups[:, genes] == joining, kept, groups[:, genes])
    return groups


def moment_weights(means: np.ndarray) -> np.ndarray:
    return 1 / np.square(1 + means / TYPICAL_SHAPE)


def gene_dispersions(excess: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Each gene's dispersion by moments, drawn towards the prior where its counts are few."""
    return ((excess + GENE_PRIOR_WEIGHT * PRIOR_DISPERSION) / (unit + GENE_PRIOR_WEIGHT)).clip(*DISPERSION_RANGE)


def _deviance(first: np.ndarray, second: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    """Poisson's deviance of one level against two, over the factor by which dispersion inflates it."""
    both = first + second
    fits = [xlogy(x, x / s.clip(TINY)) for x, s, _ in (first, second, both)]
    x, s, ss = both
    return (2 * (fits[0] + fits[1] - fits[2]) / (1 + dispersions * x * ss / np.square(s).clip(TINY))).clip(0)
