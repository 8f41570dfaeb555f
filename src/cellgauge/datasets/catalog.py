"""Where a catalog entry's files are. Planning a workflow imports this, so it needs only the standard library."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from cellgauge.datasets.sizes import estimated_size
from cellgauge.errors import InputError, SkipError

Entry: TypeAlias = Mapping[str, Any]
PathLike: TypeAlias = str | os.PathLike[str]

EMBEDDED = Path(__file__).parent / "embedded"
CHECKSUMS = ("sha256", "md5")


def remote_files(entry: Entry) -> list[dict[str, Any]]:
    """The files that come from a mirror or the network. Each has `name`, its path in a mirror."""
    return [dict(file) for file in entry.get("files", {}).values() if "name" in file and not _local_path(file)]


def local_files(entry: Entry) -> list[Path]:
    """The embedded files, and those that the user has supplied. A folder stands for the files in it."""
    paths = [path for file in entry.get("files", {}).values() if (path := _local_path(file))]
    paths += [path for key in ("path", "metadata") if key in entry for path in existing_paths(entry[key])]
    return [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]


def existing_paths(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    """One path or several, as a list."""
    found = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not found:
        raise InputError("No file is given. Give the path of one or more.")
    for path in found:
        if not path.exists():
            raise InputError(f"{path} does not exist. Correct the path; a relative one starts at {Path.cwd()}.")
    return found


def dataset_size(entry: Entry) -> tuple[int, int]:
    """Cells and genes, as declared or else as estimated from the files."""
    if "size" in entry:
        return entry["size"][0], entry["size"][1]
    cells_in_rows = entry.get("orientation") == "cells-in-rows"
    sizes = [estimated_size(path, cells_in_rows=cells_in_rows) for path in existing_paths(entry["path"])]
    return sum(cells for cells, _ in sizes), min(genes for _, genes in sizes)


def checksum(file: Entry) -> str | None:
    """The file's known checksum, as `algorithm:digest`."""
    return next((f"{algorithm}:{file[algorithm]}" for algorithm in CHECKSUMS if algorithm in file), None)


def locate_files(entry: Entry, folder: Path) -> dict[str, Path]:
    """The path of each of the entry's files by its key, where `folder` holds those that were fetched."""
    return {key: _locate(key, file, folder) for key, file in entry.get("files", {}).items()}


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def _local_path(file: Entry) -> Path | None:
    if "path" in file:
        return Path(file["path"]).expanduser()
    return EMBEDDED / file["embedded"] if "embedded" in file else None


def _locate(key: str, file: Entry, folder: Path) -> Path:
    if path := _local_path(file):
        if not path.exists():
            raise InputError(f"{path} does not exist. Correct the dataset's files.{key}.path.")
        return path
    if "name" in file and (folder / file["name"]).exists():
        return folder / file["name"]
    if "supplied_by" in file:
        alternative = f", or put {file['name']} in the mirror" if "name" in file else ""
        raise SkipError(f"This dataset takes a file that you supply: set {file['supplied_by']}{alternative}.")
    raise InputError(f"{file['name']} has not been fetched into {folder}.")
