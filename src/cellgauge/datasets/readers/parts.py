"""What all readers end with: one kind of AnnData, and one way to choose among a file's matrices."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from cellgauge.errors import InputError

Value = TypeVar("Value")


def annotated(matrix: Any, cells: pd.DataFrame, genes: pd.DataFrame) -> AnnData:
    """Cells × genes as float32 CSR, with names as text. Repeated names are left for the caller to settle."""
    counts = sparse.csr_matrix(matrix, dtype=np.float32)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    cells, genes = (frame.set_axis(pd.Index(frame.index.astype(str).to_numpy(object))) for frame in (cells, genes))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(Observation|Variable) names are not unique")
        return AnnData(counts, obs=cells, var=genes)


def choose(options: Mapping[str, Value], name: str, kind: str) -> Value:
    if name not in options:
        raise InputError(f"There is no {kind} {name!r}. The choices are: {', '.join(map(str, options)) or 'none'}.")
    return options[name]
