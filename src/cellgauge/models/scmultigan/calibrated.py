"""scMultiGAN calibrated to counts: fitted with no labels, and applied to any cells with the same genes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse

from cellgauge.errors import InputError
from cellgauge.matrices import Matrix, cell_totals, dense, row_blocks
from cellgauge.models.scmultigan import model
from cellgauge.models.scmultigan.calibration import CHECK, Calibration
from cellgauge.models.scmultigan.clustering import Clusters, fit_clusters
from cellgauge.models.scmultigan.compact import Imputer
from cellgauge.models.scmultigan.levels import Levels, cluster_sums, fit_levels, gene_dispersions, moment_weights
from cellgauge.models.scmultigan.likelihood import BATCH_SIZE, Cells, expected_counts, train_on_counts
from cellgauge.models.scmultigan.recipe import COMPACT
from cellgauge.models.scmultigan.trainer import Curves
from cellgauge.models.training import seeded

LEAST_STEPS = 300
EPOCHS = 10
SURE_COUNT = 5.0  # Sampling alone seldom gives a zero where this many molecules are expected.
DROPOUT_RATE = 0.2
LONE_COUNT = 1  # Lone molecules are nearly as alike as zeros, so the network's errors would decide their ranks.
CELLS_A_PASS = 128


@dataclass(frozen=True, kw_only=True)
class CountModel:
    """Expression as the posterior mean of a Poisson rate. `total` is that of a cell at depth 1."""

    imputer: Imputer
    levels: Levels
    dispersions: np.ndarray
    total: float
    calibration: Calibration
    losses: Curves

    def impute(self, counts: Matrix, labels: np.ndarray) -> Iterator[np.ndarray]:
        """Consecutive blocks of expected counts, on each cell's own scale."""
        counts = sparse.csr_matrix(counts)
        own_weights = self.levels.own_weights() * self.calibration.own_counts
        at_zero = (self.levels.means * (1 - own_weights)).astype(np.float32)
        for rows in row_blocks(*counts.shape):
            block, block_labels = counts[rows], labels[rows]
            estimate = at_zero[block_labels]
            for start in range(0, len(estimate), CELLS_A_PASS):
                part = slice(start, start + CELLS_A_PASS)
                self._update(estimate[part], block[part], block_labels[part], own_weights)
            yield estimate

    def _update(
        self, estimate: np.ndarray, counts: sparse.csr_matrix, labels: np.ndarray, own_weights: np.ndarray
    ) -> None:
        """Bring the zeros' levels in `estimate` to each cell's depth, and raise those of the detected genes."""
        settings = self.calibration
        cells = _cells(counts, self.total, labels, len(own_weights))
        observed, predicted = cells.counts.numpy(), expected_counts(self.imputer, cells)
        dispersions = self.dispersions * settings.own_counts
        if not settings.shared_levels:
            estimate[:] = posterior_mean(observed, predicted, dispersions)
            return
        estimate *= cells.depths.numpy()[:, None]
        rows, genes = counts.nonzero()
        own, floor = observed[rows, genes], estimate[rows, genes]
        by_level = floor + own_weights[labels[rows], genes] * own
        by_network = posterior_mean(own, predicted[rows, genes], dispersions[genes]).clip(floor)
        weights = settings.network_weight * (own > LONE_COUNT)
        estimate[rows, genes] = by_level + weights * (by_network - by_level)


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    """A fitted model. Where zeros are dropouts, `estimator` is scMultiGAN as it stands."""

    clusters: Clusters
    estimator: CountModel | model.ScMultiGAN
    genes: int
    cells: int
    dropout_rate: float

    def impute(self, counts: Matrix) -> Iterator[np.ndarray]:
        """Consecutive blocks of estimated counts. A cell's result does not depend on the cells beside it."""
        if counts.shape[1] != self.genes:
            raise InputError(f"the model was fitted to {self.genes} genes, but these cells have {counts.shape[1]}")
        return self.estimator.impute(counts, self.clusters.assign(counts))


def fit(counts: Matrix, clusters: int, calibration: Calibration | None = None, *, seed: int = 0) -> Calibrated:
    """Train on cells × genes `counts`, in at most this many clusters of its own."""
    if not counts.shape[0]:
        raise InputError("scMultiGAN was given no cells to train on")
    CHECK.whole(1, clusters=clusters)
    calibration = calibration or Calibration()
    counts = sparse.csr_matrix(counts)
    found, labels = _cluster(counts, clusters, seed)
    rows = model.sample_cells(labels, calibration.max_cells, seed)
    rate = dropout_rate(counts[rows], labels[rows])
    looks_dropped = found.view.floors is not None and rate > DROPOUT_RATE

    estimator: CountModel | model.ScMultiGAN
    if calibration.zeros == "dropouts" or (calibration.zeros == "auto" and looks_dropped):
        recipe = replace(COMPACT, max_cells=max(calibration.max_cells, len(found.centres)))
        estimator = model.fit(counts, labels, recipe, seed=seed)
    else:
        if clusters < calibration.least_clusters:
            found, labels = _cluster(counts, calibration.least_clusters, seed)
            rows = model.sample_cells(labels, calibration.max_cells, seed)
        estimator = _fit_counts(counts[rows], labels[rows], found, calibration, seed)
    return Calibrated(clusters=found, estimator=estimator, genes=counts.shape[1], cells=len(rows), dropout_rate=rate)


def posterior_mean(counts: np.ndarray, means: np.ndarray, dispersions: np.ndarray) -> np.ndarray:
    """Of a Poisson rate that gave `counts`, under a Gamma prior with these means and squared relative spreads."""
    return means * (1 + dispersions * counts) / (1 + dispersions * means)


def dropout_rate(counts: sparse.csr_matrix, labels: np.ndarray) -> float:
    """The share of zeros among the entries whose cluster has a mean of `SURE_COUNT` or more; 0 if there are none."""
    ones, clusters = np.ones(len(labels)), labels.max() + 1
    sums, detected = (cluster_sums(matrix, ones, labels, clusters) for matrix in (counts, counts > 0))
    sure = sums.means() >= SURE_COUNT
    return float(((sums.s - detected.x) * sure).sum() / max(1, (sums.s * sure).sum()))


def _cluster(counts: sparse.csr_matrix, clusters: int, seed: int) -> tuple[Clusters, np.ndarray]:
    """Clusters and each cell's. A centre that is nearest to no cell has nothing to learn from, and is dropped."""
    found = fit_clusters(counts, clusters, seed)
    used, labels = np.unique(found.assign(counts), return_inverse=True)
    return replace(found, centres=found.centres[used]), labels


def _fit_counts(
    counts: sparse.csr_matrix, labels: np.ndarray, found: Clusters, calibration: Calibration, seed: int
) -> CountModel:
    total = found.view.total
    cells = _cells(counts, total, labels, len(found.centres))
    start, losses = None, {}
    if calibration.adversarial_steps:
        recipe = replace(COMPACT, epochs=0, min_steps=calibration.adversarial_steps, max_cells=len(labels))
        adversarial = model.fit(counts, labels, recipe, seed=seed)
        start, losses = adversarial.imputer, adversarial.losses
    steps = calibration.steps or max(LEAST_STEPS, EPOCHS * len(labels) // BATCH_SIZE)
    with seeded(seed, cells.counts.device):
        imputer, curve = train_on_counts(cells, steps, start)

    levels = fit_levels(counts, cells.depths.numpy(), labels, found.centres, calibration.evidence)
    if calibration.dispersion is None:
        dispersions = _dispersions_around(imputer, cells)
    else:
        dispersions = np.full(counts.shape[1], calibration.dispersion)
        levels = replace(levels, dispersions=np.full_like(levels.means, calibration.dispersion))
    return CountModel(
        imputer=imputer,
        levels=levels,
        dispersions=dispersions,
        total=total,
        calibration=calibration,
        losses=losses | {"count likelihood": curve},
    )


def _dispersions_around(imputer: Imputer, cells: Cells) -> np.ndarray:
    excess, unit = np.zeros((2, cells.counts.shape[1]))
    for part in zip(*(each.split(CELLS_A_PASS) for each in (cells.counts, cells.depths, cells.labels)), strict=True):
        counts, means = part[0].numpy(), expected_counts(imputer, Cells(*part))
        weights = moment_weights(means)
        excess += (weights * (np.square(counts - means) - counts)).sum(axis=0)
        unit += (weights * np.square(means)).sum(axis=0)
    return gene_dispersions(excess, unit)


def _cells(counts: sparse.csr_matrix, total: float, labels: np.ndarray, clusters: int) -> Cells:
    depths = (cell_totals(counts) / total).astype(np.float32)
    return Cells(torch.from_numpy(dense(counts)), torch.from_numpy(depths), torch.eye(clusters)[labels])
