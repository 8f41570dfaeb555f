"""Loom files: a dense genes × cells matrix in HDF5, with attributes for its rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData

from cellgauge.datasets.readers.parts import annotated, choose, count_layers, sparse_rows

CELL_NAMES = ("CellID", "obs_names", "cell_names", "cell_id")
GENE_NAMES = ("Gene", "var_names", "gene_names", "gene_name", "Accession")


def read_loom(path: Path, *, layer: str = "X") -> AnnData:
    """The main matrix ("X") or a layer. Attributes with one value for each cell or gene become columns."""
    with h5py.File(path) as file:
        matrices = {"X": file["matrix"], **file.get("layers", {})}
        matrix = sparse_rows(choose(matrices, layer, "layer")).T
        genes, cells = file["matrix"].shape
        data = annotated(
            matrix, _frame(file["col_attrs"], cells, CELL_NAMES), _frame(file["row_attrs"], genes, GENE_NAMES)
        )
        data.uns["count_layers"] = count_layers(matrices, layer)
    return data


def _frame(attributes: h5py.Group, length: int, name_keys: Sequence[str]) -> pd.DataFrame:
    columns = {key: _column(stored) for key, stored in attributes.items() if stored.shape == (length,)}
    names = next((columns.pop(key) for key in name_keys if key in columns), range(1, length + 1))
    return pd.DataFrame(columns, index=names)


def _column(stored: h5py.Dataset) -> np.ndarray:
    return stored.asstr("utf-8")[:] if h5py.check_string_dtype(stored.dtype) else stored[:]
