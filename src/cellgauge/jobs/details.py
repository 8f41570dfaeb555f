"""Small tables that a stage stores for the figures, such as a score for each cell."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

SUFFIX = ".tsv.gz"


def write_detail(table: pd.DataFrame, folder: Path | str, name: str) -> None:
    compression = {"method": "gzip", "compresslevel": 1, "mtime": 0}
    table.to_csv(Path(folder, name + SUFFIX), sep="\t", index=False, float_format="%.5g", compression=compression)


def details_in(folder: Path | str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table's name and content, as text: a cell type may well be called `NA` or `01`."""
    for path in sorted(Path(folder).glob(f"*{SUFFIX}")):
        yield path.name.removesuffix(SUFFIX), pd.read_csv(path, sep="\t", dtype=str, na_filter=False)
