"""What all readers share: one kind of AnnData, and one way to choose among a file's matrices."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from cellgauge.datasets.limits import require_room
from cellgauge.errors import InputError
from cellgauge.matrices import row_blocks

Value = TypeVar("Value")

LARGEST_LOG_VALUE = 20.0  # log2(1 + a million), the most that a share of a million can reach.
SAMPLED_VALUES = 2**20


def annotated(matrix: Any, cells: pd.DataFrame, genes: pd.DataFrame) -> AnnData:
    """Cells × genes as float32 CSR, with names as text. Repeated names are left for the caller to settle."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # SciPy trusts the pointers, and those of a huge matrix can overflow.
    counts = sparse.csr_matrix(matrix, dtype=np.float32)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    cells, genes = (frame.set_axis(pd.Index(frame.index.astype(str).to_numpy(object))) for frame in (cells, genes))
    with repeated_names_allowed():
        return AnnData(counts, obs=cells, var=genes)


@contextmanager
def repeated_names_allowed() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(Observation|Variable) names are not unique")
        yield


def sparse_rows(stored: Any) -> sparse.csr_matrix:
    """A dense matrix, in memory or in HDF5, made sparse a block at a time."""
    return stacked(np.asarray(stored[rows], dtype=np.float32) for rows in row_blocks(*stored.shape))


def stacked(blocks: Iterable[np.ndarray]) -> sparse.csr_matrix:
    """Dense blocks of rows as one sparse matrix. It stops as soon as their values would not fit in memory."""
    parts, values = [], 0
    for block in blocks:
        parts.append(sparse.csr_matrix(block))
        values += parts[-1].nnz
        require_room(0, 0, values)
    if not parts:
        raise InputError("The matrix is empty.")
    return sparse.vstack(parts, format="csr")


def looks_logged(values: np.ndarray) -> bool:
    """Counts may be fractional, but non-zero values that are mostly fractional and all small have been logged."""
    return bool(len(values) and values.max() < LARGEST_LOG_VALUE and np.mean(values != np.rint(values)) > 0.5)


def count_layers(matrices: Mapping[str, Any], chosen: str) -> list[str]:
    """Which matrices, other than the chosen one, look like counts. Each is dense, or the values of a sparse one."""

    def looks_like_counts(stored: Any) -> bool:
        if not stored.shape or not stored.size:
            return False
        first = np.asarray(stored[: 1 + SAMPLED_VALUES * len(stored) // stored.size])
        return bool(first.any() and (first >= 0).all()) and not looks_logged(first[first > 0])

    return [name for name, stored in matrices.items() if name != chosen and looks_like_counts(stored)]


def choose(options: Mapping[str, Value], name: str, kind: str) -> Value:
    if name not in options:
        by_lowercase = {str(option).lower(): str(option) for option in options}
        near = get_close_matches(str(name).lower(), by_lowercase, n=1)
        suggestion = f" Did you mean {by_lowercase[near[0]]!r}?" if near else ""
        raise InputError(f"There is no {kind} {name!r}.{suggestion} The choices are: {listed(options, 40)}.")
    return options[name]


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message."""
    texts = [str(name) for name in names]
    return (", ".join(texts[:most]) or "none") + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def numbered(things: str, count: int) -> list[str]:
    return [f"{things.removesuffix('s')}{number}" for number in range(1, count + 1)]
