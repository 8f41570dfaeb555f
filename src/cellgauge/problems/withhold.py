"""Ways to take molecules or entries from the counts."""

import numpy as np
from scipy import sparse


def mask_entries(counts: sparse.csr_matrix, share: float, rng: np.random.Generator) -> sparse.csr_matrix:
    """The counts with each non-zero entry set to zero with probability `share`."""
    return _with_values(counts, counts.data * (rng.random(counts.nnz) >= share))


def split_molecules(
    counts: sparse.csr_matrix, share: float, rng: np.random.Generator
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """The molecules kept and those held out, each with probability `share`. Fractional counts are rounded first."""
    molecules = np.rint(counts.data).astype(np.int64)
    held_out = rng.binomial(molecules, share)
    return _with_values(counts, molecules - held_out), _with_values(counts, held_out)


def thin(
    counts: sparse.csr_matrix, cells: np.ndarray, genes: np.ndarray, share: float, rng: np.random.Generator
) -> sparse.csr_matrix:
    """The counts with about `share` of the molecules left, of these `genes` in the cells that `cells` marks."""
    chosen = np.repeat(cells, np.diff(counts.indptr)) & np.isin(counts.indices, genes)
    values = counts.data.copy()
    values[chosen] = rng.binomial(np.rint(values[chosen]).astype(np.int64), share)
    return _with_values(counts, values)


def _with_values(counts: sparse.csr_matrix, values: np.ndarray) -> sparse.csr_matrix:
    changed = counts.copy()
    changed.data = values.astype(np.float32)
    changed.eliminate_zeros()
    return changed
