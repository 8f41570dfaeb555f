"""For each gene, which clusters share one level."""

from itertools import combinations

import numpy as np

from cellgauge.models.calibrated.sums import PSEUDOCOUNT, Sums, deviance

# In standard errors. A step in a gene's level is kept if it has `EVIDENCE`, or `MARKER_EVIDENCE` and `MARKER_FOLD`.
NEIGHBOUR_EVIDENCE, MARKER_EVIDENCE, EVIDENCE = 3.0, 4.0, 7.0
MARKER_FOLD = 5.0
EVIDENCE_CELLS = 1000  # With more cells, `EVIDENCE` grows as the errors shrink, since so does the user's test's power.


class _Groups:
    """For each gene, a partition of the clusters. A group goes by one of its clusters, which holds its `totals`."""

    def __init__(self, sums: Sums) -> None:
        self.totals, self.dispersions = sums.totals(), sums.gene_dispersions()
        self.of_clusters = np.indices(sums.x.shape)[0]

    def join(self, genes: np.ndarray, kept: np.ndarray, joining: np.ndarray) -> None:
        self.totals[:, kept, genes] += self.totals[:, joining, genes]
        self.of_clusters[:, genes] = np.where(self.of_clusters[:, genes] == joining, kept, self.of_clusters[:, genes])


def fuse(sums: Sums, centres: np.ndarray, cells: int) -> np.ndarray:
    """Clusters × genes: the group of each cluster."""
    groups = _Groups(sums)
    _pool_neighbours(groups, centres)
    _join_like_levels(groups, EVIDENCE * np.sqrt(max(1, cells / EVIDENCE_CELLS)))
    return groups.of_clusters


def _pool_neighbours(groups: _Groups, centres: np.ndarray) -> None:
    """Nearest first, so that the small clusters of one type get one precise level before levels are compared."""
    pairs = sorted(combinations(range(len(centres)), 2), key=lambda p: np.square(centres[p[0]] - centres[p[1]]).sum())
    for first, second in pairs:
        genes = np.flatnonzero(groups.of_clusters[first] != groups.of_clusters[second])
        kept, joining = groups.of_clusters[first, genes], groups.of_clusters[second, genes]
        sides = groups.totals[:, kept, genes], groups.totals[:, joining, genes]
        alike = deviance(*sides, groups.dispersions[genes]) < NEIGHBOUR_EVIDENCE**2
        groups.join(genes[alike], kept[alike], joining[alike])


def _join_like_levels(groups: _Groups, evidence: float) -> None:
    """The closest levels first, so that the steps that are left lie in gaps, and seldom between two equal types."""
    clusters, genes = np.arange(len(groups.of_clusters))[:, None], np.arange(len(groups.dispersions))
    while len(genes) and len(clusters) > 1:
        totals, leading = groups.totals[:, :, genes], groups.of_clusters[:, genes] == clusters
        levels = np.where(leading, np.log((totals[0] + PSEUDOCOUNT) / totals[1]), np.nan)
        order = np.argsort(levels, axis=0, kind="stable")
        totals = np.take_along_axis(totals, order[None], 1)
        steps = np.diff(np.take_along_axis(levels, order, 0), axis=0)
        deviances = deviance(totals[:, :-1], totals[:, 1:], groups.dispersions[genes])
        needed = np.where(steps > np.log(MARKER_FOLD), MARKER_EVIDENCE, evidence)
        costs = np.where((deviances < needed**2) & ~np.isnan(steps), deviances, np.inf)
        places = np.flatnonzero(np.isfinite(costs).any(axis=0))
        genes, lower = genes[places], costs[:, places].argmin(axis=0)
        groups.join(genes, order[lower, places], order[lower + 1, places])
