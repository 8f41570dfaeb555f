"""Write an experiment's problem and truth, and the labels that methods are given."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from anndata import read_h5ad

from cellgauge.jobs.details import write_detail
from cellgauge.jobs.files import DATASET_FILE, PROBLEM_FILE, TRUTH_FILE
from cellgauge.jobs.records import read_record
from cellgauge.problems.labels import labelling
from cellgauge.problems.prepare import Recipe, add_components, prepare


def write_problem(
    recipe: Mapping[str, Any], dataset: str, bulk: str | None, problem_folder: str, truth_folder: str
) -> dict[str, Any]:
    samples = read_h5ad(Path(bulk, DATASET_FILE)) if bulk else None
    problem, truth = prepare(read_h5ad(Path(dataset, DATASET_FILE)), Recipe(**recipe), samples)
    if recipe["task"] == "integration":
        add_components(problem, truth)
    problem.write_h5ad(Path(problem_folder, PROBLEM_FILE))
    truth.write_h5ad(Path(truth_folder, TRUTH_FILE))
    composition = truth.obs.groupby(["batch", "celltype"], observed=True).size().reset_index(name="cells")
    write_detail(composition, truth_folder, "composition")
    zero_share = 1 - problem.X.nnz / (problem.n_obs * problem.n_vars)
    return {"shape": problem.shape, "zero_share": zero_share, "types": int(problem.uns["type_count"])}


def write_labels(truth_folder: str, seed: int, paths: Mapping[str, str]) -> None:
    """A file for each label mode in `paths`, so that a run's inputs hold no label but those it is given."""
    prepared = read_record(truth_folder)["status"] == "ok"
    obs = read_h5ad(Path(truth_folder, TRUTH_FILE), backed="r").obs if prepared else None
    for mode, path in paths.items():
        Path(path).write_text(json.dumps([] if obs is None else labelling(obs, mode, seed).given.tolist()))
