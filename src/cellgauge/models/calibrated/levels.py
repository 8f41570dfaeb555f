"""Each gene's level in each cluster, and how much of it is filled in.

A test finds the smallest difference between two sets of filled zeros, true or not. So a weak difference is not filled
in: it stays in the cells' own counts, where a test can weigh it against their noise.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist

from cellgauge.matrices import dense
from cellgauge.models.calibrated.fusion import fuse
from cellgauge.models.calibrated.sums import DISPERSION_RANGE, PSEUDOCOUNT, Sums, cluster_sums, deviance

GROUP_PRIOR_WEIGHT = 10.0
OWN_COUNT_EMPHASIS = 3.0  # Over a Gamma prior's weight, since a shared level also covers differences between clusters.
POPULATIONS, SMALLEST_POPULATION = 8, 40
ALIKE_EVIDENCE = 1.5
UNEVEN_VARIATION = 0.2  # A squared coefficient of variation, between clusters.
MARKER_LEVEL, MARKER_FILL, PRIOR_CELLS = 0.35, 0.1, 3


@dataclass(frozen=True)
class Levels:
    """Clusters × genes.

    Attributes
    ----------
    means, dispersions
        The mean count at depth 1, and the squared coefficient of variation of the rate around it.
    filled_shares
        The share of the mean that every cell gets, whatever its own count and depth. Its count gives the rest.
    """

    means: np.ndarray
    dispersions: np.ndarray
    filled_shares: np.ndarray


def fit_levels(counts: sparse.csr_matrix, depths: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Levels:
    """`labels` index `centres`, each of which has cells that are not empty."""
    sums = cluster_sums(counts, depths, labels)
    groups = fuse(sums, centres, len(labels))
    slots = (groups * counts.shape[1] + np.arange(counts.shape[1])).ravel()

    def pooled(values: np.ndarray) -> np.ndarray:
        return np.bincount(slots, np.broadcast_to(values, groups.shape).ravel())[slots].reshape(groups.shape)

    overall = sums.x.sum(axis=0) / sums.s.sum()
    means = overall * (pooled(sums.x) + PSEUDOCOUNT) / (overall * pooled(sums.s) + PSEUDOCOUNT)
    (excess, unit), of_gene = sums.excess(means), sums.gene_dispersions(means)
    dispersions = (pooled(excess) + GROUP_PRIOR_WEIGHT * of_gene) / (pooled(unit) + GROUP_PRIOR_WEIGHT)
    dispersions = dispersions.clip(*DISPERSION_RANGE)
    fills = means / (1 + OWN_COUNT_EMPHASIS * means * dispersions)
    # One level can span clusters that differ a little, step by step. Its fill must not leak a marker into the lowest.
    beyond_chance = np.square(sums.x - means * sums.s) - sums.x - dispersions * means**2 * sums.ss
    uneven = pooled(beyond_chance / sums.s) > UNEVEN_VARIATION * pooled(means**2 * sums.s)
    highest = ((sums.x + PRIOR_CELLS * means) / (sums.s + PRIOR_CELLS)).max(axis=0)
    np.minimum(fills, MARKER_FILL * highest, out=fills, where=uneven & (highest > MARKER_LEVEL))
    _remove_false_steps(fills, sums, centres, of_gene)
    shares = np.divide(fills, means, out=np.zeros_like(means), where=means > 0)
    return Levels(dense(means), dense(dispersions), dense(shares))


def _remove_false_steps(fills: np.ndarray, sums: Sums, centres: np.ndarray, dispersions: np.ndarray) -> None:
    """A step in a gene's fills may part two broad populations whose counts are alike. Both then get the lower fill."""
    codes = fcluster(ward(pdist(centres)), POPULATIONS, "maxclust") if len(centres) > 1 else np.ones(1)
    members = codes == np.unique(codes)[:, None]
    totals = members @ sums.totals()
    for first, second in combinations(np.flatnonzero(totals[1, :, 0] >= SMALLEST_POPULATION), 2):
        genes = np.flatnonzero(deviance(totals[:, first], totals[:, second], dispersions) < ALIKE_EVIDENCE**2)
        part = fills[:, genes]
        both = part[members[first] | members[second]]
        fills[:, genes] = np.where(part <= both.max(axis=0), np.minimum(part, both.min(axis=0)), part)
