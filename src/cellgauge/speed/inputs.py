"""Simulated inputs. Each cell is a random half of the molecules of one from a pool, which is quick at any size."""

import numpy as np
from anndata import AnnData
from scipy import sparse

from cellgauge.datasets.simulators.common import numbered
from cellgauge.datasets.simulators.splat import Splat, simulate_splat
from cellgauge.matrices import row_blocks

POOL_ENTRIES = 40_000_000
MOLECULES_A_GENE = 0.28  # Then about 11% of the entries are not zero, as in the pancreas donors' variable genes.
BATCHES = (58, 16, 15, 7, 4)
TYPES = (31, 25, 13, 12.5, 6.8, 4.2, 3.2, 2, 1, 0.5, 0.35, 0.2, 0.15, 0.1)


def simulate(cells: int, genes: int) -> AnnData:
    """Counts, with the columns `batch` and `celltype`."""
    model = Splat(
        cells=min(cells, POOL_ENTRIES // genes),
        genes=genes,
        batches=BATCHES,
        groups=TYPES,
        library_location=float(np.log(2 * MOLECULES_A_GENE * genes)),
        library_scale=0.4,
        batch_location=0.3,
        batch_scale=0.3,
        de_probability=0.2,
        de_location=1,
        de_scale=0.5,
    )
    pool, rng = simulate_splat(model), np.random.default_rng(0)
    drawn = rng.permutation(cells) % pool.n_obs
    blocks = []
    for rows in row_blocks(cells, genes):
        block = pool.X[drawn[rows]]
        block.data = rng.binomial(block.data.astype(np.int64), 0.5).astype(np.float32)
        block.eliminate_zeros()
        blocks.append(block)
    obs = pool.obs.iloc[drawn].set_axis(numbered("Cell", np.arange(cells)))
    return AnnData(sparse.vstack(blocks, format="csr"), obs=obs, var=pool.var[[]])
