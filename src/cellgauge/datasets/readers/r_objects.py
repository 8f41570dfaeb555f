"""What R keeps counts in, once parsed: matrices, data frames, Seurat objects and SingleCellExperiments."""

from __future__ import annotations

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from rdata.conversion import DEFAULT_CLASS_MAP
from scipy import sparse

from cellgauge.datasets.readers.parts import annotated, choose, count_layers
from cellgauge.errors import InputError


class Frame:
    """A data frame. Those of its columns that are matrices, which pandas cannot hold, are kept apart."""

    def __init__(self, columns: Any, attributes: Any) -> None:
        columns = dict(columns)
        self.matrices = {name: column for name, column in columns.items() if getattr(column, "ndim", 1) == 2}
        plain = {name: column for name, column in columns.items() if getattr(column, "ndim", 0) == 1}
        self.table = DEFAULT_CLASS_MAP["data.frame"](plain, attributes).rename(columns=str)


def named_matrix(value: Any) -> tuple[Any, Any, Any]:
    """A dense or sparse matrix, with the names of its rows and columns. Names that it lacks are numbers from 1."""
    if isinstance(value, Frame):
        if text := [name for name, column in value.table.items() if not pd.api.types.is_numeric_dtype(column)]:
            raise InputError(f"Column {text[0]!r} of the data frame is not numeric. Keep names as row names.")
        matrix, names = value.table.to_numpy(np.float32, na_value=np.nan), value.table.axes
    elif isinstance(value, SimpleNamespace) and {"x", "i", "p"} <= vars(value).keys():
        matrix, names = sparse.csc_matrix((value.x, value.i, value.p), tuple(value.Dim)), value.Dimnames
    elif isinstance(value, SimpleNamespace) and {"x", "i", "j"} <= vars(value).keys():
        matrix, names = sparse.coo_matrix((value.x, (value.i, value.j)), tuple(value.Dim)), value.Dimnames
    elif getattr(value, "ndim", 0) == 2:
        matrix = np.ma.filled(np.asanyarray(value).astype(np.float32), np.nan)
        names = [value.indexes.get(axis) for axis in value.dims] if hasattr(value, "dims") else [None, None]
    else:
        raise InputError(
            "The R object is not a matrix, a data frame, or a Seurat object or SingleCellExperiment that holds its "
            "counts in memory. Save the counts as a dgCMatrix."
        )
    rows, columns = (
        range(1, size + 1) if given is None else given for given, size in zip(names, matrix.shape, strict=True)
    )
    return matrix, rows, columns


def from_seurat(seurat: SimpleNamespace, assay: str | None, layer: str) -> AnnData:
    if not hasattr(seurat, "assays"):
        raise InputError("This Seurat object is older than version 3. Save it again after `UpdateSeuratObject()`.")
    default = "RNA" if "RNA" in seurat.assays else str(getattr(seurat, "active.assay")[0])
    slots = vars(choose(seurat.assays, assay or default, "assay"))
    if "layers" in slots:
        layers = slots["layers"]
        matrix, genes, cells = _joined_layers(slots, layer)
    else:
        layers = {name: slots[name] for name in ("counts", "data") if name in slots and _values(slots[name]).size}
        matrix, genes, cells = named_matrix(choose(layers, layer, "layer"))
    described = slots.get("meta.features", slots.get("meta.data"))
    columns = dict(described.table.items()) if isinstance(described, Frame) else {}
    features = pd.DataFrame({name: column.array for name, column in columns.items()}, index=genes)
    data = annotated(matrix.T, getattr(seurat, "meta.data").table.loc[cells], features)
    data.uns["count_layers"] = _count_layers(layers, layer)
    return data


def from_experiment(experiment: SimpleNamespace, layer: str, *, assay_names: bool) -> AnnData:
    if not hasattr(experiment.assays, "data"):
        raise InputError("This SingleCellExperiment is of an old layout. Save it again after `updateObject()`.")
    layers = experiment.assays.data.listData
    matrix, genes, cells = named_matrix(choose(layers, layer, "layer"))
    ranges = getattr(experiment, "rowRanges", experiment)
    gene_names = getattr(getattr(ranges, "partitioning", getattr(ranges, "ranges", ranges)), "NAMES", None)
    data = annotated(
        matrix.T,
        _s4_frame(experiment.colData, _or(experiment.colData.rownames, cells)),
        _s4_frame(ranges.elementMetadata, genes if assay_names else _or(gene_names, genes)),
    )
    data.uns["count_layers"] = _count_layers(layers, layer)
    return data


def _joined_layers(assay: Mapping[str, Any], layer: str) -> tuple[Any, Any, Any]:
    """A Seurat 5 layer, or its pieces "counts.1", "counts.2" and so on. A gene that a piece lacks is zero there."""
    pieces = [name for name in assay["layers"] if name.startswith(f"{layer}.")]
    if layer in assay["layers"] or not pieces:
        choose(assay["layers"], layer, "layer")
        pieces = [layer]
    # The layers have no names of their own: two maps say which genes and cells each one holds.
    has_gene, has_cell = (assay[name].to_pandas()[pieces] for name in ("features", "cells"))
    if (has_cell.sum(axis=1) > 1).any():
        raise InputError(f"The layers {', '.join(pieces)} share cells. Choose one, or save it after `JoinLayers()`.")
    blocks = []
    for name in pieces:
        stored = sparse.csc_matrix(named_matrix(assay["layers"][name])[0], dtype=np.float32)
        rows = np.flatnonzero(has_gene[name]).astype(stored.indices.dtype)[stored.indices]
        blocks.append(sparse.csc_matrix((stored.data, rows, stored.indptr), (len(has_gene), stored.shape[1])))
    positions = np.concatenate([np.flatnonzero(has_cell[name]) for name in pieces])
    return (
        sparse.hstack(blocks, format="csc")[:, positions.argsort()],
        has_gene.index,
        has_cell.index[np.sort(positions)],
    )


def _s4_frame(frame: Any, names: Any) -> pd.DataFrame:
    """Bioconductor's DataFrame."""
    return Frame(getattr(frame, "listData", {}), {"row.names": np.asarray(names).astype(str)}).table


def _or(names: Any, otherwise: Any) -> Any:
    return names if isinstance(names, np.ndarray) else otherwise


def _count_layers(layers: Mapping[str, Any], chosen: str) -> list[str]:
    """The pieces of a split layer are offered under the name that reads them all."""
    others = {name: _values(matrix) for name, matrix in layers.items() if not name.startswith(f"{chosen}.")}
    found = count_layers(others, chosen)
    return list(dict.fromkeys("counts" if name.startswith("counts.") else str(name) for name in found))


def _values(matrix: Any) -> np.ndarray:
    return np.asarray(matrix if getattr(matrix, "ndim", 0) == 2 else getattr(matrix, "x", ()))
