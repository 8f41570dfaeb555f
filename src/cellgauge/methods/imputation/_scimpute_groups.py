"""How scImpute finds similar cells. Values are cells × genes, on the scale of its mixture."""

import numpy as np

from cellgauge.methods.imputation._scimpute_mixture import ZERO
from cellgauge.methods.imputation._spectral import spectral_clusters

FEWEST_VARIABLE_GENES = 500
FEWEST_COMPONENTS = 3
RANDOMISED_COMPONENTS = 1000
MANY_CELLS = 5000
MANY_CELLS_OF_A_LABEL = 1000

Group = tuple[np.ndarray, np.ndarray]
"""Cells that may impute one another, and their coordinates."""


def groups_by_label(values: np.ndarray, labels: np.ndarray) -> list[Group]:
    variable = values[:, variable_genes(values)]
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return [(cells, _components(variable[cells], 1, MANY_CELLS_OF_A_LABEL)) for cells in members if len(cells) > 1]


def groups_by_clustering(values: np.ndarray, count: int, seed: int) -> list[Group]:
    """Spectral clusters. Cells far from every other are in none."""
    from sklearn.neighbors import NearestNeighbors

    points = _components(values[:, variable_genes(values)], count, MANY_CELLS)
    if count == 1:
        return [(np.arange(len(points)), points)]
    gaps = NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[0].ravel()
    lower, upper = np.quantile(gaps, [0.25, 0.75])
    kept = np.flatnonzero(gaps <= upper + 1.5 * (upper - lower))
    clusters = spectral_clusters(points[kept], count, seed)
    members = (kept[clusters == cluster] for cluster in np.unique(clusters))
    return [(cells, points[cells]) for cells in members if len(cells) > 1]


def variable_genes(values: np.ndarray) -> np.ndarray:
    """A mask of genes with a high mean and variation. As in the original, a repeated value counts once."""
    ordered = np.sort(values, axis=0)
    distinct = np.diff(ordered, axis=0, prepend=ZERO) > 0
    count = distinct.sum(axis=0)
    mean = ordered.sum(axis=0, where=distinct) / np.maximum(count, 1)
    deviation = np.sqrt(((ordered - mean) ** 2).sum(axis=0, where=distinct) / np.maximum(count - 1, 1))
    variation = deviation / np.maximum(mean, ZERO)
    chosen = (mean >= 1) & (variation >= np.quantile(variation, 0.25))
    return chosen if chosen.sum() >= FEWEST_VARIABLE_GENES else np.ones_like(chosen)


def _components(values: np.ndarray, fewest: int, many_cells: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    centred = values - values.mean(axis=0)
    if len(values) < many_cells:
        variances, vectors = np.linalg.eigh(centred @ centred.T)
        share, lengths, vectors = 0.4, np.sqrt(variances[::-1].clip(0)), vectors[:, ::-1]
    else:
        share, (vectors, lengths, _) = 0.6, randomized_svd(centred, RANDOMISED_COMPONENTS, n_iter=2, random_state=0)
    explained = np.cumsum(lengths**2)
    count = max(int(np.argmax(explained > share * explained[-1])) + 1, fewest, FEWEST_COMPONENTS)
    return vectors[:, :count] * lengths[:count]
