"""A preset's stored tables, read back. Nothing else is needed to redraw a figure or to rebuild the report."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

RUN_KEY = ["experiment", "method", "labels", "seed"]
KEPT = "kept from an earlier run"  # The reason of a run that has scores and no details.
TEXT_COLUMNS = ("experiment", "dataset", "method", "labels", "group", "reason", "cell", "celltype", "batch", "gene")


def read_table(path: Path) -> pd.DataFrame:
    """Names stay text, and are "" where missing: a cell type may well be called `NA` or `01`."""
    table = pd.read_csv(path, sep="\t", dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""])
    return table.fillna(dict.fromkeys(TEXT_COLUMNS, ""))


class Results:
    """The folder `results/<preset>/tables`."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return read_table(self.folder / "scores.tsv")

    @cached_property
    def runs(self) -> pd.DataFrame:
        return read_table(self.folder / "runs.tsv")

    @cached_property
    def gaps(self) -> pd.DataFrame:
        return read_table(self.folder / "gaps.tsv")

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return json.loads((self.folder / "provenance.json").read_text())

    @cached_property
    def digest(self) -> str:
        """A checksum of the scores, runs, gaps and provenance, by which a report is known to be theirs."""
        names = ("scores.tsv", "runs.tsv", "gaps.tsv", "provenance.json")
        return hashlib.sha256(b"".join((self.folder / name).read_bytes() for name in names)).hexdigest()

    @cached_property
    def devices(self) -> pd.DataFrame:
        """How many `runs` finished on each `hardware` with each number of `threads`."""
        runs = pd.DataFrame(self.provenance["runs"], columns=["hardware", "threads"])
        return runs.value_counts().reset_index(name="runs")

    @cached_property
    def versions(self) -> list[str]:
        """The workflow's libraries and the methods' own packages, each as its name and version."""
        libraries = [f"{name} {version}" for name, version in self.provenance["versions"].items()]
        packages = [package for text in self.runs["version"].dropna().unique() for package in text.split(", ")]
        return list(dict.fromkeys([*libraries, *packages]))

    def experiments(self, stands_for: str) -> list[str]:
        """The experiments that figures and claims know by this name: one, those of a sweep, or none."""
        return [name for name, entry in self.provenance["experiments"].items() if entry["stands_for"] == stands_for]

    def dataset(self, experiment: str) -> dict[str, Any]:
        """The `title`, `credit`, `standing` and `note` of the experiment's data."""
        return self.provenance["datasets"][self.provenance["experiments"][experiment]["dataset"]]

    def detail(self, experiment: str, kind: str) -> pd.DataFrame | None:
        """A detail table of the experiment's first seed, or None if no run gave one."""
        path = self.folder / "details" / experiment / f"{kind}.tsv.gz"
        return read_table(path) if path.exists() else None
