"""R's files (.rds, .rda, .RData): matrices, data frames, Seurat objects and SingleCellExperiments. No R code runs."""

from __future__ import annotations

import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import rdata
from anndata import AnnData
from rdata.conversion import DEFAULT_CLASS_MAP, SimpleConverter
from rdata.parser import RObject, RObjectType
from scipy import sparse

from cellgauge.datasets.readers.parts import annotated, choose
from cellgauge.errors import InputError

CODE_TYPES = (RObjectType.CLO, RObjectType.ENV, RObjectType.BCODE, RObjectType.LANG, RObjectType.EXTPTR)


def read_r(path: Path, *, element: str | None = None, assay: str | None = None, layer: str = "counts") -> AnnData:
    """A genes × cells matrix, or the `layer` of a Seurat object or SingleCellExperiment with its cells' annotations.

    `element` leads to it through named lists, as in "pbmc/counts"; a file's only object need not be named. A data
    frame with a matrix as its column `layer` is read as a row a cell.
    """
    value = _find(path, element)
    if hasattr(value, "meta.data"):
        return _from_seurat(value, assay, layer)
    if hasattr(value, "colData"):
        return _from_experiment(value, layer)
    if isinstance(value, _Frame) and layer in value.matrices:
        matrix, _, genes = _matrix(value.matrices[layer])
        return annotated(matrix, value.table, pd.DataFrame(index=genes))
    matrix, genes, cells = _matrix(value)
    return annotated(matrix.T, pd.DataFrame(index=cells), pd.DataFrame(index=genes))


def read_r_frame(path: Path, *, element: str | None = None) -> pd.DataFrame:
    """A data frame, or a Seurat object's annotations, with the row names as the first column."""
    value = _find(path, element)
    value = getattr(value, "meta.data", value)
    if not isinstance(value, _Frame):
        raise InputError(f"{path} holds no data frame there. Set `element` to one.")
    return value.table.reset_index(names="")


class _Frame:
    """A data frame. Those of its columns that are matrices, which pandas cannot hold, are kept apart."""

    def __init__(self, columns: Any, attributes: Any) -> None:
        columns = dict(columns)
        self.matrices = {name: column for name, column in columns.items() if getattr(column, "ndim", 1) == 2}
        plain = {name: column for name, column in columns.items() if name not in self.matrices}
        self.table = DEFAULT_CLASS_MAP["data.frame"](plain, attributes).rename(columns=str)


class _DataConverter(SimpleConverter):
    """Leaves out stored functions and environments, which hold no counts and often cannot be converted."""

    def _convert_next(self, data: Any) -> Any:
        if isinstance(data, RObject) and data.info.type in CODE_TYPES:
            return None
        return super()._convert_next(data)


def _parse(path: Path) -> Any:
    constructors: Any = {name: DEFAULT_CLASS_MAP[name] for name in ("factor", "ordered")} | {"data.frame": _Frame}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # One for each R class that is read as plain slots.
        return _DataConverter(constructors).convert(rdata.parser.parse_file(path))


def _find(path: Path, element: str | None) -> Any:
    value = _parse(path)
    steps = element.split("/") if element else []
    while isinstance(value, dict):
        if len(value) == 1 and not (steps and steps[0] in value):
            (value,) = value.values()
        elif steps:
            value = choose(value, steps.pop(0), "element")
        else:
            raise InputError(f"{path} holds several objects. Set `element` to one of: {', '.join(value)}.")
    if steps:
        raise InputError(f"{path} has no element {steps[0]!r}.")
    return value


def _matrix(value: Any) -> tuple[Any, Any, Any]:
    """A dense or sparse matrix, with the names of its rows and columns. Names that it lacks are numbers from 1."""
    if isinstance(value, _Frame):
        matrix, names = value.table.to_numpy(np.float32), value.table.axes
    elif isinstance(value, SimpleNamespace) and {"x", "i", "p"} <= vars(value).keys():
        matrix, names = sparse.csc_matrix((value.x, value.i, value.p), tuple(value.Dim)), value.Dimnames
    elif isinstance(value, SimpleNamespace) and {"x", "i", "j"} <= vars(value).keys():
        matrix, names = sparse.coo_matrix((value.x, (value.i, value.j)), tuple(value.Dim)), value.Dimnames
    elif getattr(value, "ndim", 0) == 2:
        matrix = np.ma.filled(np.asanyarray(value).astype(np.float32), np.nan)
        names = [value.indexes.get(axis) for axis in value.dims] if hasattr(value, "dims") else [None, None]
    else:
        raise InputError("The R object is not a matrix, a data frame, a Seurat object or a SingleCellExperiment.")
    rows, columns = (
        range(1, size + 1) if given is None else given for given, size in zip(names, matrix.shape, strict=True)
    )
    return matrix, rows, columns


def _from_seurat(seurat: SimpleNamespace, assay: str | None, layer: str) -> AnnData:
    default = "RNA" if "RNA" in seurat.assays else str(getattr(seurat, "active.assay")[0])
    slots = vars(choose(seurat.assays, assay or default, "assay"))
    if "layers" in slots:
        raise InputError("Seurat 5 assays are not read. Save it after `as(assay, 'Assay')`, or as an .h5ad file.")
    layers = {name: slots[name] for name in ("counts", "data") if name in slots}
    matrix, genes, cells = _matrix(choose(layers, layer, "layer"))
    return annotated(matrix.T, getattr(seurat, "meta.data").table.loc[cells], pd.DataFrame(index=genes))


def _from_experiment(experiment: SimpleNamespace, layer: str) -> AnnData:
    if not hasattr(experiment.assays, "data"):
        raise InputError("This SingleCellExperiment is of an old layout. Save it again after `updateObject()`.")
    matrix, genes, _ = _matrix(choose(experiment.assays.data.listData, layer, "layer"))
    columns = dict(experiment.colData.listData)
    plain = {str(name): np.asarray(column) for name, column in columns.items() if getattr(column, "ndim", 0) == 1}
    return annotated(matrix.T, pd.DataFrame(plain, index=experiment.colData.rownames), pd.DataFrame(index=genes))
