"""Ways to keep expression back from a method, or to plant a known null in it."""

from itertools import combinations

import numpy as np
from scipy import sparse

from cellgauge.errors import InputError
from cellgauge.matrices import dense, size_factors, to_log

# Andrews and Hemberg's thresholds (F1000Research 2018, 7:1740).
SMALLEST_TYPE_SHARE = 0.05
SMALLEST_DETECTED_SHARE = 0.05
NULL_P_VALUE = 0.2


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


def permute_null_genes(
    counts: sparse.csr_matrix, types: np.ndarray, rng: np.random.Generator
) -> tuple[sparse.csr_matrix, np.ndarray, tuple[str, str]]:
    """Make sure that some genes do not differ between the two closest types.

    Genes with no sign of a difference have their normalised values shuffled over both types, and turned back into
    counts. Gives the new counts, a mask of those genes, and the two types. An unlabelled cell's type is "".
    """
    from scipy.stats import mannwhitneyu

    factors = size_factors(counts)
    pair = _closest_types(to_log(counts, factors), types)
    cells = np.flatnonzero(np.isin(types, pair))
    values = dense(counts[cells])
    normalised = values / factors[cells, None]

    permuted = (values > 0).mean(axis=0) > SMALLEST_DETECTED_SHARE
    first = types[cells] == pair[0]
    tested = normalised[:, permuted]
    permuted[permuted.copy()] = mannwhitneyu(tested[first], tested[~first], method="asymptotic").pvalue > NULL_P_VALUE
    values[:, permuted] = np.rint(rng.permuted(normalised[:, permuted], axis=0) * factors[cells, None])

    others = np.setdiff1d(np.arange(len(types)), cells)
    stacked = sparse.vstack([sparse.csr_matrix(values), counts[others]], format="csr")
    return stacked[np.argsort(np.concatenate([cells, others]))], permuted, pair


def _closest_types(logged: sparse.csr_matrix, types: np.ndarray) -> tuple[str, str]:
    common = [str(name) for name in np.unique(types) if name and np.mean(types == name) > SMALLEST_TYPE_SHARE]
    if len(common) < 2:
        raise InputError(f"permute_genes needs two cell types with over {SMALLEST_TYPE_SHARE:.0%} of the cells each")
    means = {name: np.asarray(logged[types == name].mean(axis=0)).ravel() for name in common}
    return max(combinations(common, 2), key=lambda pair: np.corrcoef(means[pair[0]], means[pair[1]])[0, 1])


def _with_values(counts: sparse.csr_matrix, values: np.ndarray) -> sparse.csr_matrix:
    changed = counts.copy()
    changed.data = values.astype(np.float32)
    changed.eliminate_zeros()
    return changed
