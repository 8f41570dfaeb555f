"""AnnData's files. Only the chosen matrix is read, however many layers the file has."""

from __future__ import annotations

from pathlib import Path

import h5py
from anndata import AnnData
from anndata.io import read_elem
from scipy import sparse

from cellgauge.datasets.readers.parts import annotated, choose
from cellgauge.matrices import row_blocks


def read_h5ad(path: Path, *, layer: str = "X") -> AnnData:
    """The matrix `layer`, which may also be "X" or "raw", with the annotations of its cells and genes.

    `uns["other_layers"]` names the file's other matrices.
    """
    with h5py.File(path) as file:
        places = {"X": "X", "raw": "raw/X"} | {name: f"layers/{name}" for name in file.get("layers", ())}
        places = {name: place for name, place in places.items() if place in file}
        place = choose(places, layer, "layer")
        stored = file[place]
        if isinstance(stored, h5py.Dataset):
            matrix = sparse.vstack([sparse.csr_matrix(stored[rows]) for rows in row_blocks(*stored.shape)])
        else:
            matrix = read_elem(stored)
        data = annotated(matrix, read_elem(file["obs"]), read_elem(file["raw/var" if place == "raw/X" else "var"]))
    data.uns["other_layers"] = [name for name in places if name != layer]
    return data
