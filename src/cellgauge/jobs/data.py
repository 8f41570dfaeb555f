"""Fetch a dataset's files, and read them into one AnnData."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cellgauge.datasets.catalog import local_files
from cellgauge.errors import InputError
from cellgauge.jobs.files import DATASET_FILE
from cellgauge.jobs.records import read_record


def download(entry: Mapping[str, Any], folder: str, mirror: str | None) -> dict[str, Any]:
    from cellgauge.datasets.download import fetch_files

    return {"checksums": fetch_files(entry, Path(folder), Path(mirror) if mirror else None)}


def load(entry: Mapping[str, Any], downloads: str | None, folder: str) -> dict[str, Any]:
    from cellgauge.datasets.load import load_dataset

    fetched: dict[str, Any] = read_record(downloads) if downloads else {"status": "ok", "checksums": {}}
    if fetched["status"] != "ok":
        raise InputError(fetched["reason"])
    dataset = load_dataset(entry, Path(downloads or folder))
    dataset.write_h5ad(Path(folder, DATASET_FILE))
    files = [path.absolute() for path in local_files(entry) if path.is_file()]
    shared = os.path.commonpath([path.parent for path in files]) if files else ""
    checksums = fetched["checksums"] | {str(path.relative_to(shared)): _sha256(path) for path in files}
    return {"shape": dataset.shape, "checksums": checksums}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
