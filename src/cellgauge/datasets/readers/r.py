"""R's files (.rds, .rda, .RData): matrices, data frames, Seurat objects and SingleCellExperiments. No R code runs."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import rdata
from anndata import AnnData
from rdata.conversion import DEFAULT_CLASS_MAP, SimpleConverter
from rdata.parser import RObject, RObjectType

from cellgauge.datasets.limits import require_memory
from cellgauge.datasets.readers.parts import annotated, choose, listed
from cellgauge.datasets.readers.r_objects import Frame, from_experiment, from_seurat, named_matrix
from cellgauge.errors import InputError

CODE_TYPES = (RObjectType.CLO, RObjectType.ENV, RObjectType.BCODE, RObjectType.LANG, RObjectType.EXTPTR)
PLAIN_GROWTH, PACKED_GROWTH = 2, 10  # Memory over file size. R's files have no header, and are parsed whole.


def read_r(
    path: Path,
    *,
    element: str | None = None,
    assay: str | None = None,
    layer: str = "counts",
    gene_names: Literal["symbol", "id"] = "symbol",
    rows: Literal["genes", "cells"] = "genes",
) -> AnnData:
    """A genes × cells matrix, or the `layer` of a Seurat object or SingleCellExperiment with its cells' annotations.

    `element` leads to it through named lists, as in "pbmc/counts"; a file's only object need not be named. A data
    frame with a matrix as its column `layer` is read as a row a cell. A SingleCellExperiment whose rows were renamed
    still has the old names in its assays, and `gene_names="id"` takes those. `rows="cells"` turns a bare matrix.
    """
    value = _find(path, element)
    if hasattr(value, "meta.data"):
        return from_seurat(value, assay, layer)
    if hasattr(value, "colData"):
        return from_experiment(value, layer, assay_names=gene_names == "id")
    if isinstance(value, Frame) and layer in value.matrices:
        matrix, _, genes = named_matrix(value.matrices[layer])
        return annotated(matrix, value.table, pd.DataFrame(index=genes))
    if rows == "cells":
        matrix, cells, genes = named_matrix(value)
        return annotated(matrix, pd.DataFrame(index=cells), pd.DataFrame(index=genes))
    matrix, genes, cells = named_matrix(value)
    data = annotated(matrix.T, pd.DataFrame(index=cells), pd.DataFrame(index=genes))
    data.uns["orientation_assumed"] = True
    return data


def read_r_frame(path: Path, *, element: str | None = None) -> pd.DataFrame:
    """A data frame, or a Seurat object's annotations, with the row names as the first column."""
    value = _find(path, element)
    value = getattr(value, "meta.data", value)
    if not isinstance(value, Frame):
        raise InputError(f"{path} holds no data frame there. Set `element` to one.")
    return value.table.reset_index(names="")


class _DataConverter(SimpleConverter):
    """Leaves out stored functions and environments, which hold no counts and often cannot be converted."""

    def _convert_next(self, data: Any) -> Any:
        if isinstance(data, RObject) and data.info.type in CODE_TYPES:
            return None
        return super()._convert_next(data)


def _parse(path: Path) -> Any:
    with path.open("rb") as stream:
        is_packed = stream.read(2) not in (b"X\n", b"RD")
    require_memory(path.stat().st_size * (PACKED_GROWTH if is_packed else PLAIN_GROWTH), "this R file")
    constructors: Any = {name: DEFAULT_CLASS_MAP[name] for name in ("factor", "ordered")} | {"data.frame": Frame}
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
            raise InputError(
                f"{path} holds several objects. Save one alone, or set `element` to one of: {listed(value)}."
            )
    if steps:
        raise InputError(f"{path} has no element {steps[0]!r}.")
    return value
