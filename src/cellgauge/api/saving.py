"""Carry out a request from file to file. The output is never whole in memory, and appears complete or not at all."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
from anndata import AnnData
from anndata.io import write_elem

from cellgauge.api.request import BYTES_AN_ENTRY, Request, surroundings, with_findings
from cellgauge.errors import InputError
from cellgauge.jobs.files import OUTPUT_FILE

SURROUNDINGS_FILE = "surroundings.h5ad"
EMBEDDING_WIDTHS = 300  # The components, and IMAAE's code.


def save_result(request: Request, adata: AnnData, source: str, path: Path) -> None:
    """`adata` is as `read` gives it, and is used up."""
    problem, labels = request.pose(adata, source, copy=False)
    _require_space(problem, adata, path)
    # Beside the output, since a rename is atomic only within one file system.
    with TemporaryDirectory(dir=path.parent, prefix=".cellgauge-") as name:
        folder = Path(name)
        # Written first, so that an annotation that h5ad cannot hold is found before training.
        around = surroundings(adata, problem)
        around.raw = AnnData(adata.X, var=adata.var)
        around.write_h5ad(folder / SURROUNDINGS_FILE)
        cells = around.obs
        del adata, around
        account = request.solve(problem, labels, folder)
        cells = with_findings(cells, folder)
        with h5py.File(folder / OUTPUT_FILE, "r+") as file, h5py.File(folder / SURROUNDINGS_FILE) as kept:
            embeddings = [f"obsm/{key}" for key in kept["obsm"] if key not in file["obsm"]]
            for key in ("var", "obsp", "uns", "raw", *embeddings):
                file.pop(key, None)
                kept.copy(key, file, name=key)
            write_elem(file, "obs", cells)
            write_elem(file["uns"], "cellgauge", account)
        (folder / OUTPUT_FILE).replace(path)


def check_output(path: Path, inputs: Iterable[Path], *, force: bool, model: bool = False) -> None:
    if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path} is the input, which is never overwritten; choose another output")
    if model and (path.is_dir() or path.suffix == ".h5ad"):
        raise InputError(f"a model cannot be saved as {path}; give it a file of its own, such as model.safetensors")
    if not model and (path.is_dir() or path.suffix != ".h5ad"):
        raise InputError(f"the output must be a file whose name ends in .h5ad, and {path} is not")
    check_parent(path)
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists; add --force to replace it")


def check_parent(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} to write {path.name} in; make it first")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"the folder {path.parent} cannot be written to; choose another output")


def _require_space(problem: AnnData, adata: AnnData, path: Path) -> None:
    """Checked before anything is written, since HDF5 can crash on a full disk. The input is there twice for a while."""
    needed = problem.n_obs * (problem.n_vars + EMBEDDING_WIDTHS) * BYTES_AN_ENTRY + 2 * adata.__sizeof__()
    if needed > (free := shutil.disk_usage(path.parent).free):
        raise InputError(f"{path} needs {needed / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB is free; choose another disk")
