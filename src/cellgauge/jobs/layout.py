"""Two-dimensional layouts of an experiment's runs. They share a job because the first UMAP costs 12 s of compiling."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData, read_h5ad

from cellgauge.jobs.details import write_detail
from cellgauge.jobs.files import OUTPUT_FILE, PROBLEM_FILE, TRUTH_FILE
from cellgauge.jobs.records import read_record
from cellgauge.matrices import principal_components, to_log
from cellgauge.metrics.layouts import tsne, umap
from cellgauge.problems.labels import true_labels
from cellgauge.problems.scenarios import subsample

MOST_CELLS = 20_000
COLUMNS = ["method", "labels", "kind", "cell", "x", "y", "batch", "celltype"]


def lay_out(
    kinds: Sequence[str], runs: Sequence[Mapping[str, str]], problem: str, truth: str, folder: str
) -> dict[str, Any]:
    """Each of `runs` has its `method`, `labels` and `folder`. Those that did not succeed are left out."""
    obs = read_h5ad(Path(truth, TRUTH_FILE), backed="r").obs
    factors = read_h5ad(Path(problem, PROBLEM_FILE), backed="r").obs["size_factor"].to_numpy()
    shown = subsample(len(obs), MOST_CELLS, np.random.default_rng(0))
    cells = pd.DataFrame({"cell": obs.index, "batch": obs["batch"].to_numpy(), "celltype": true_labels(obs)}).iloc[
        shown
    ]

    tables = []
    for run in runs:
        if read_record(run["folder"])["status"] != "ok":
            continue
        output = read_h5ad(Path(run["folder"], OUTPUT_FILE), backed="r")
        for kind in kinds:
            points = _points(output, kind, shown, factors)
            x, y = (tsne(points) if kind == "tsne" else umap(points)).T
            tables.append(cells.assign(method=run["method"], labels=run["labels"], kind=kind, x=x, y=y))
    table = pd.concat(tables)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
    write_detail(table, folder, "layout")
    return {}


def _points(output: AnnData, kind: str, shown: np.ndarray, factors: np.ndarray) -> np.ndarray:
    if kind == "umap_code" and "X_code" in output.obsm:
        return output.obsm["X_code"][shown]
    if "X_integrated" in output.obsm:
        return output.obsm["X_integrated"][shown]
    return principal_components(to_log(output.X[shown], factors[shown]))
