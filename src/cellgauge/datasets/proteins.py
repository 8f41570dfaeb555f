"""Protein counts that were measured beside the RNA. They are kept out of `X`, so that no method sees them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from cellgauge.datasets.names import unique_names
from cellgauge.errors import InputError


def attach_proteins(data: AnnData, counts: sparse.csr_matrix, names: pd.Index) -> None:
    if names.empty:
        raise InputError("No feature meets the conditions under `proteins`.")
    if not np.isfinite(counts.data).all() or (counts.data < 0).any():
        raise InputError("Some protein values are negative, missing or infinite. Choose a layer of counts.")
    data.obsm["proteins"] = counts.toarray()
    data.uns["protein_names"] = unique_names(names, "protein").to_numpy()


def require_same_proteins(parts: Sequence[AnnData]) -> None:
    """Joining would otherwise drop the proteins, or put different ones in one column."""
    if len({tuple(part.uns.get("protein_names", ())) for part in parts}) > 1:
        raise InputError("The dataset's parts must have the same proteins, in the same order.")
