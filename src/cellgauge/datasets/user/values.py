"""Makes sure that a user's values are counts, batch by batch, and undoes a declared logarithm."""

from __future__ import annotations

import logging
from collections.abc import Sequence

import numpy as np
from anndata import AnnData
from scipy import sparse

from cellgauge.datasets.readers.parts import LARGEST_LOG_VALUE, choose, listed, looks_logged
from cellgauge.errors import InputError
from cellgauge.matrices import small_blocks

IS_LOGGED = {"counts": False, "log1p": True}
LEAST_GENES_TO_SEE_SCALING = 5

log = logging.getLogger(__name__)


def make_counts(data: AnnData, scale: str | None, count_layers: Sequence[str]) -> None:
    """Leaves `data.X` on a count-like scale. A refusal offers the `count_layers`."""
    logged = choose(IS_LOGGED, scale, "scale") if scale else False
    remedy = (
        f"Choose a layer that looks like counts ({listed(count_layers)})" if count_layers else "Give the raw counts"
    )
    if not data.X.nnz:
        raise InputError(f"Every value is zero. {remedy}.")
    if not logged and are_counts(data.X.data):
        return
    batches = data.obs.groupby("batch", observed=True).indices
    for batch, rows in batches.items():
        matrix = data.X[rows] if len(batches) > 1 else data.X
        place = f" of batch {batch!r}" if len(batches) > 1 else ""
        _require_finite_and_positive(matrix.data, place, remedy)
        if logged:
            _require_logs(matrix.data, place)
        elif (matrix.data != np.rint(matrix.data)).any():
            if not scale:
                _refuse_transformed(matrix, place, remedy)
            log.info("The counts%s are fractional.", place)
    if logged:
        data.X.data = _unlogged(data.X)
    elif not scale and len(batches) > 1 and (data.X.data != np.rint(data.X.data)).any():
        _refuse_transformed(data.X, "", remedy)  # Genes are usually scaled over all batches at once.


def are_counts(values: np.ndarray) -> bool:
    """Whether all are whole, finite and not negative."""
    parts = (values[rows] for rows in small_blocks(len(values), 1))
    return all(np.isfinite(part).all() and (part == np.abs(np.rint(part))).all() for part in parts)


def _require_finite_and_positive(values: np.ndarray, place: str, remedy: str) -> None:
    if count := np.count_nonzero(~np.isfinite(values)):
        raise InputError(f"{count:,} values{place} are missing (NaN) or infinite. {remedy}, with 0 for an unseen gene.")
    if count := np.count_nonzero(values < 0):
        raise InputError(f"{count:,} values{place} are negative, so they are scaled or corrected. {remedy}.")


def _require_logs(values: np.ndarray, place: str) -> None:
    if len(values) and (values.max() > LARGEST_LOG_VALUE or (values == np.rint(values)).all()):
        sign = f"reach {values.max():g}" if values.max() > LARGEST_LOG_VALUE else "are whole numbers"
        raise InputError(
            f"The scale is declared as log1p, but the values{place} {sign}. Leave the scale out if they are counts; "
            "all batches must be on one scale."
        )


def _refuse_transformed(matrix: sparse.csr_matrix, place: str, remedy: str) -> None:
    if _has_unit_variances(matrix):
        raise InputError(f"The values{place} are scaled: each gene has a variance of 1. {remedy}.")
    if looks_logged(matrix.data):
        raise InputError(
            f"The values{place} look like logarithms: fractional, and at most {matrix.data.max():.3g}. {remedy}, or "
            "declare the scale: log1p undoes ln(1 + x), and counts takes the values as they are."
        )


def _has_unit_variances(matrix: sparse.csr_matrix) -> bool:
    """Scaling without centring leaves no negative value to give it away."""
    cells, genes = matrix.shape
    sums, squares = (np.bincount(matrix.indices, weights, genes) for weights in (matrix.data, matrix.data**2))
    deviations = (squares - sums**2 / cells)[sums > 0]
    is_one = np.isclose(deviations, cells, rtol=1e-3) | np.isclose(deviations, cells - 1, rtol=1e-3)
    return bool(len(is_one) >= LEAST_GENES_TO_SEE_SCALING and is_one.mean() > 0.5)


def _unlogged(matrix: sparse.csr_matrix) -> np.ndarray:
    """The values before ln(1 + x). If each cell's are multiples of its smallest, those multiples are its counts."""
    values, lengths = np.expm1(matrix.data), np.diff(matrix.indptr)
    if _nearly_whole(values) and np.rint(values.min()) == 1:
        return np.rint(values)
    smallest = np.minimum.reduceat(values, matrix.indptr[:-1][lengths > 0])
    multiples = values / np.repeat(smallest, lengths[lengths > 0])
    if _nearly_whole(multiples):
        log.info("Whole counts were restored from the normalised logarithms.")
        return np.rint(multiples)
    log.warning("Whole counts cannot be restored from these logarithms, so the values stay normalised.")
    return values


def _nearly_whole(values: np.ndarray) -> bool:
    return bool(np.allclose(values, np.rint(values), rtol=1e-5, atol=1e-3))
