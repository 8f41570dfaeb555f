"""Labels for cells that have none, found in a way that dropout noise does not sway.

Cells are seen in two views. One is plain log expression, where a zero is evidence, as in UMI data. The other treats
dropouts as missing, and keeps only how far each trusted value lies from its gene's level. A component of either view
counts by how far it rises above the same view with each gene shuffled, so a view that holds only noise drops out.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import vq

from cellgauge.matrices import Matrix, dense, row_blocks, size_factors, to_log

MAX_CELLS = 3000
VIEW_GENES = 2000
COMPONENTS = 30
POWER_STEPS = 6
DROPOUT_SHARE = 0.05  # A value below this share of its gene's mean non-zero value is taken for a dropout.
LEAST_WEIGHT = 1e-3  # Leaves something to split by when nothing rises above the noise.


@dataclass(frozen=True)
class View:
    """Some genes' distances from their `levels`, where a value at or below the gene's floor counts as missing."""

    genes: np.ndarray
    floors: np.ndarray
    levels: np.ndarray

    def residuals(self, logged: np.ndarray) -> np.ndarray:
        values = logged[:, self.genes]
        trusted = values > self.floors
        residuals = (values - self.levels) * trusted
        depth = residuals.sum(axis=1, keepdims=True) / trusted.sum(axis=1, keepdims=True, dtype=np.float32).clip(1)
        return (residuals - depth) * trusted


@dataclass(frozen=True)
class Clusters:
    """Fitted clusters, to which any cells with the same genes can be assigned."""

    total: float
    views: list[View]
    loadings: list[np.ndarray]
    centres: np.ndarray

    def assign(self, counts: Matrix) -> np.ndarray:
        """Each cell's nearest cluster."""
        blocks = (_logged(counts[rows], self.total) for rows in row_blocks(*counts.shape))
        return np.concatenate([vq(_embed(block, self.views, self.loadings), self.centres)[0] for block in blocks])


def fit_clusters(counts: Matrix, count: int, seed: int = 0) -> Clusters:
    """At most `count` clusters by Ward's linkage, from at most `MAX_CELLS` random cells."""
    rng = np.random.default_rng(seed)
    counts = counts[np.sort(rng.permutation(counts.shape[0])[:MAX_CELLS])]
    total = float(np.median(size_factors(counts, 1.0)))
    logged = _logged(counts, total)
    typical = np.expm1(logged).sum(axis=0) / np.count_nonzero(logged, axis=0).astype(np.float32).clip(1)
    views = [_view(logged, np.full_like(typical, -1)), _view(logged, np.log1p(DROPOUT_SHARE * typical))]
    loadings = [_signal_loadings(view.residuals(logged), rng) for view in views]
    embedding = _embed(logged, views, loadings)
    found = fcluster(ward(embedding), count, "maxclust") if len(embedding) > 1 else np.ones(1)
    centres = np.stack([embedding[found == cluster].mean(axis=0) for cluster in np.unique(found)])
    return Clusters(total, views, loadings, centres)


def _logged(counts: Matrix, total: float) -> np.ndarray:
    return dense(to_log(counts, size_factors(counts, total)))


def _embed(logged: np.ndarray, views: list[View], loadings: list[np.ndarray]) -> np.ndarray:
    return np.hstack([view.residuals(logged) @ axes for view, axes in zip(views, loadings, strict=True)])


def _view(logged: np.ndarray, floors: np.ndarray) -> View:
    """The view of the genes whose trusted values vary most."""
    trusted = logged > floors
    values = logged * trusted
    sums = values.sum(axis=0)
    levels = sums / trusted.sum(axis=0, dtype=np.float32).clip(1)
    variation = np.einsum("cg,cg->g", values, values) - sums * levels
    genes = np.sort(np.argsort(-variation, kind="stable")[:VIEW_GENES])
    return View(genes, floors[genes], levels[genes])


def _signal_loadings(residuals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Genes × components, giving scores in units of the noise, each shrunk by the share of it that is noise."""
    strengths, axes = _leading_components(residuals, rng)
    noise = _leading_components(rng.permuted(residuals, axis=0), rng)[0][0]
    if noise == 0:
        return np.zeros_like(axes)
    signal_share = 1 - (noise / strengths.clip(noise)) ** 2
    return axes * np.sqrt(signal_share).clip(LEAST_WEIGHT) / noise


def _leading_components(matrix: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Singular values and right vectors, by subspace iteration (Halko et al. 2011)."""
    basis = rng.standard_normal((len(matrix), min(COMPONENTS, *matrix.shape)), dtype=np.float32)
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    _, strengths, axes = np.linalg.svd(basis.T @ matrix, full_matrices=False)
    return strengths, axes.T
