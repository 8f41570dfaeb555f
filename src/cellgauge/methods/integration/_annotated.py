"""A problem as the AnnData that third-party packages take."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cellgauge.matrices import Matrix

if TYPE_CHECKING:
    from anndata import AnnData


def code_names(codes: np.ndarray) -> np.ndarray:
    """Names that sort as the codes do. Packages sort, split and filter by name, so they never see the user's."""
    return np.char.zfill(codes.astype(str), 9)


def annotated(matrix: Matrix, **columns: np.ndarray) -> AnnData:
    """The matrix, not copied, with a categorical column of `code_names` for each array of codes."""
    import anndata
    import pandas as pd

    cells = anndata.AnnData(matrix)
    for name, codes in columns.items():
        cells.obs[name] = pd.Categorical(code_names(codes))
    return cells
