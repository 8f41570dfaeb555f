"""Estimates a file's cells and genes without reading its values, so that a job can ask for enough memory."""

from __future__ import annotations

import gzip
import re
from itertools import islice
from pathlib import Path

TYPICAL_GENES = 20_000
STORED_BYTES_PER_CELL = 2_000  # Compressed counts take about this much, so other files are overestimated.
SAMPLED_LINES = 20


def estimated_size(path: Path, *, cells_in_rows: bool = False) -> tuple[int, int]:
    """Exact for HDF5 files and 10x folders. A file that cannot be understood here is judged by its length."""
    try:
        if path.is_dir():
            return _matrix_market_size(next(path.rglob("*matrix.mtx*")))
        if path.suffix.lower() in (".h5ad", ".h5", ".loom"):
            return _hdf5_size(path)
        if {".csv", ".tsv", ".txt"} & set(path.suffixes):
            rows, columns = _table_size(path)
            return (rows, columns) if cells_in_rows else (columns, rows)
    except (OSError, EOFError, KeyError, ValueError, StopIteration):
        pass  # Loading the file will say what is wrong with it.
    return 1 + path.stat().st_size // STORED_BYTES_PER_CELL, TYPICAL_GENES


def _matrix_market_size(path: Path) -> tuple[int, int]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
        genes, cells = next(line for line in stream if not line.startswith(b"%")).split()[:2]
    return int(cells), int(genes)


def _hdf5_size(path: Path) -> tuple[int, int]:
    import h5py

    with h5py.File(path) as file:
        if "obs" in file:
            matrices = [file[name] for name in ("X", "raw/X") if name in file] + list(file.get("layers", {}).values())
            cells, genes = max(tuple(one.shape if hasattr(one, "shape") else one.attrs["shape"]) for one in matrices)
        elif "col_attrs" in file:
            genes, cells = file["matrix"].shape
        else:
            genes, cells = next(file[f"{name}/shape"] for name in file if f"{name}/shape" in file)
    return int(cells), int(genes)


def _table_size(path: Path) -> tuple[int, int]:
    """The rows are the text's length over that of its first lines. Counts compress about twenty-fold."""
    packed = path.suffix == ".gz"
    with gzip.open(path) if packed else path.open("rb") as stream:
        header, *lines = islice(stream, SAMPLED_LINES)
    if not lines or path.suffix in (".bz2", ".xz"):
        raise ValueError(path)
    length = path.stat().st_size * (20 if packed else 1) - len(header)
    rows = len(lines) if len(lines) < SAMPLED_LINES - 1 else length * len(lines) // sum(map(len, lines))
    return max(rows, len(lines)), max(1, len(re.findall(rb"[\t,; ]+", lines[-1].strip())))
