"""Filters and gene selection, as in the IMAAE paper. They read the observed counts and nothing else."""

import logging

import numpy as np
from anndata import AnnData
from scipy import sparse

from cellgauge.errors import InputError
from cellgauge.matrices import row_blocks

INTEGRATION_TOTAL = 20_000
# The first span is Seurat's. Its fit is singular when most of a small batch's genes have the same few counts.
LOESS_SPANS = (0.3, 0.6, 1.0)
SMALLEST_RANKED_BATCH = 10

log = logging.getLogger(__name__)


def filter_cells_and_genes(counts: sparse.csr_matrix, min_genes: int, min_cells: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the cells with `min_genes` genes, and of the genes seen in `min_cells` of those cells."""
    detected, detecting = np.zeros(counts.shape[0], dtype=int), np.zeros(counts.shape[1], dtype=int)
    for rows in row_blocks(*counts.shape):
        seen = counts[rows] > 0
        detected[rows] = seen.getnnz(axis=1)
        detecting += seen[detected[rows] >= min_genes].getnnz(axis=0)
    cells, genes = np.flatnonzero(detected >= min_genes), np.flatnonzero(detecting >= min_cells)
    if not len(cells):
        raise InputError(f"no cell has {min_genes} genes (the most is {detected.max(initial=0)}); lower min_genes")
    if not len(genes):
        raise InputError(f"no gene is seen in {min_cells} cells; lower min_cells")
    return cells, genes


def variable_genes(counts: sparse.csr_matrix, batches: np.ndarray, count: int) -> np.ndarray:
    """Indices, ascending, of the `count` most variable genes by Seurat v3's method, ranked within each batch."""
    if counts.shape[1] <= count:
        return np.arange(counts.shape[1])

    import scanpy

    _, codes, sizes = np.unique(batches, return_inverse=True, return_counts=True)
    ranked = sizes[codes] >= min(SMALLEST_RANKED_BATCH, sizes.max())
    data = AnnData(counts if ranked.all() else counts[ranked])
    data.obs["batch"] = codes[ranked].astype(str)
    for span in LOESS_SPANS:
        try:
            scanpy.pp.highly_variable_genes(
                data, flavor="seurat_v3", n_top_genes=count, batch_key="batch", span=span, check_values=False
            )
        except ValueError as error:
            log.warning("The mean-variance trend could not be fitted with span %s: %s", span, error)
        else:
            return np.flatnonzero(data.var["highly_variable"])
    raise InputError("the genes' mean-variance trend could not be fitted; raise min_cells to drop barely seen genes")
