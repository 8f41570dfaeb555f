"""One method on all the cells of a user's data: what is asked for, and the steps that the API and the command share."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import joblib
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import read_elem, write_elem
from scipy import sparse

from cellgauge.api.choice import choose_method, device_for, saved_kind, shipped_variants
from cellgauge.api.defaults import VARIABLE_GENES
from cellgauge.api.genes import training_genes
from cellgauge.api.model_file import write_model
from cellgauge.api.progress import showing_progress
from cellgauge.datasets.user.checking import checked_dataset
from cellgauge.errors import InputError, SkipError
from cellgauge.jobs.files import OUTPUT_FILE
from cellgauge.jobs.versions import versions
from cellgauge.matrices import Matrix, cell_totals, row_blocks, to_log
from cellgauge.methods.contract import Context
from cellgauge.methods.registry import Configured, find_method
from cellgauge.methods.runner import assumed_type_count, run_method
from cellgauge.problems.labels import true_labels
from cellgauge.problems.prepare import Recipe, prepare

BYTES_AN_ENTRY = 4
FEWEST_CELLS_OF_A_GENE = 3
LARGEST_SEED = 2**32 - 1

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Request:
    """Making one checks all that can be checked without the data. `cellgauge.integrate` describes the fields."""

    task: str
    batch_key: str | None = None
    label_key: str | None = None
    condition_key: str | None = None
    method: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    device: str = "auto"
    scale: str | None = None
    check_labels: bool = True
    genes: int = VARIABLE_GENES
    types: int | None = None
    save_model: Path | None = None

    def __post_init__(self) -> None:
        if self.task == "integration" and not self.batch_key:
            raise InputError("integration needs a batch key: the column of obs that names each cell's batch")
        for name, least in (("seed", 0), ("genes", 2), ("types", 1)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and least <= value <= LARGEST_SEED):
                raise InputError(f"{name} must be a whole number from {least} to {LARGEST_SEED}, not {value!r}")
        if self.save_model:
            saved_kind(self.chosen)
        if self.label_key and self.chosen.declared.labels == "unused":
            counted = "; a method that needs the number of types takes theirs"
            remark = counted if self.task == "imputation" and not self.types else ""
            log.warning("%s makes no use of the labels%s", self.chosen.name, remark)
        if (
            self.task == "imputation"
            and (self.batch_key or self.condition_key)
            and not self.chosen.declared.keeps_groups
        ):
            log.warning("%s may smooth away the differences between batches and conditions", self.chosen.name)
        device_for(self.chosen, self.device)

    @cached_property
    def chosen(self) -> Configured:
        return choose_method(self.task, self.method, self.settings, labelled=bool(self.label_key))

    def pose(self, adata: AnnData, source: str, *, copy: bool = True) -> tuple[AnnData, list[str]]:
        """The problem, with every cell, and a label for each. `checked_dataset` describes `copy`."""
        declared = self.chosen.declared
        guided = self.task == "integration" and declared.labels != "unused" and not declared.checks_labels
        dataset = checked_dataset(
            adata,
            batch_key=self.batch_key,
            label_key=self.label_key,
            condition_key=self.condition_key,
            source=source,
            scale=self.scale,
            check_labels=self.check_labels and guided,
            copy=copy,
        )
        if declared.keeps_groups and not self.batch_key:  # A column that happens to be called batch changes nothing.
            dataset.obs["batch"] = "all"
        problem = self._problem(dataset, source)
        # The input's genes are found again by position, since their names may be repeated.
        problem.var["position"] = dataset.var_names.get_indexer(problem.var_names)
        problem.uns["type_count"] = self.types or problem.uns["type_count"] or assumed_type_count(problem.n_obs)
        if self.task == "imputation" and self.scale == "log1p":
            problem.obs["unit"] = _count_units(adata.X, dataset.X)
        return problem, true_labels(dataset.obs).tolist()

    def _problem(self, dataset: AnnData, source: str) -> AnnData:
        recipe = Recipe(task=self.task)
        if self.task == "integration":
            require_batches(dataset.obs, self.batch_key, source)
            recipe = replace(recipe, min_cells=FEWEST_CELLS_OF_A_GENE, variable_genes=self.genes)
        log.info("Preparing %s cells × %s genes", f"{dataset.n_obs:,}", f"{dataset.n_vars:,}")
        problem, _ = prepare(dataset, recipe)
        if self.save_model:
            problem.uns["genes"] = asdict(training_genes(dataset, problem, self.task, recipe.min_cells))
        return problem

    def solve(self, problem: AnnData, labels: list[str], folder: Path) -> dict[str, Any]:
        """Leave the output's `X` and `obsm` in a file in `folder`, and give the account for `uns["cellgauge"]`."""
        method, seconds = self.chosen, 0.0
        device = device_for(method, self.device)
        context = Context(seed=int(self.seed), folder=folder, device=device, threads=joblib.cpu_count())
        if base := method.declared.builds_on:
            base_context = replace(context, folder=folder / base)
            base_context.folder.mkdir()
            seconds = _run(find_method(base, shipped_variants()), problem, None, base_context)["seconds"]
            context = replace(context, base=base_context.folder)
        state: dict[str, Any] = {}
        shown = None if method.declared.labels == "unused" else labels
        facts = _run(method, problem, shown, context, state.update if self.save_model else None)
        with h5py.File(folder / OUTPUT_FILE, "r+") as file:
            content = self._finish_matrix(file, problem)
        account = {
            "task": self.task,
            "method": method.name,
            "settings": json.dumps(method.settings, default=str),
            "departures": method.departures,
            "batch_key": self.batch_key or "",
            "label_key": self.label_key or "",
            "condition_key": self.condition_key or "",
            "seed": context.seed,
            "device": context.device,
            "types": int(problem.uns["type_count"]),
            "input_scale": self.scale or "counts",
            "X": content,
            "seconds": seconds + facts["seconds"],
            "version": versions(method.declared.packages),
            "citation": method.declared.citation,
            "notes": facts["notes"],
        }
        if self.save_model:
            saved = {"kind": saved_kind(method), "training": account, "genes": problem.uns["genes"], "state": state}
            write_model(saved, self.save_model)
            log.info("Saved the model as %s", self.save_model)
        return account

    def _finish_matrix(self, file: h5py.File, problem: AnnData) -> str:
        """Bring `X` to what the user is promised, and say what it holds."""
        declared = self.chosen.declared
        if self.task == "imputation":
            if "unit" in problem.obs:
                for rows in row_blocks(*problem.shape):
                    file["X"][rows] = np.log1p(file["X"][rows] * problem.obs["unit"].to_numpy()[rows, None])
            return "imputed values on the input's scale"
        if "X" in file:
            return (
                "corrected expression on the method's own scale"
                if declared.gives == "own"
                else "corrected log expression"
            )
        log.warning("%s corrects only the embedding, obsm['X_integrated']; X is left uncorrected", self.chosen.name)
        write_elem(file, "X", to_log(problem.X, problem.obs["size_factor"].to_numpy()))
        return "uncorrected log expression"


def require_batches(cells: pd.DataFrame, key: str | None, source: str) -> None:
    if cells["batch"].nunique() < 2:
        raise InputError(f"{source}: column {key!r} has one value, and integration needs two batches; name another")


def surroundings(adata: AnnData, problem: AnnData) -> AnnData:
    """All of the result that comes from the input. Its matrices are the input's own, and no copies."""
    var = adata.var.iloc[problem.var["position"]].copy()
    # `read` leaves count_layers for the refusal of a matrix, and this one has been accepted.
    notes = {key: value for key, value in adata.uns.items() if key != "count_layers"}
    return AnnData(obs=adata.obs.copy(), var=var, obsm=dict(adata.obsm), obsp=dict(adata.obsp), uns=notes)


def with_findings(cells: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """`cells`, with the columns that the method added to its output in `folder`."""
    with h5py.File(folder / OUTPUT_FILE) as file:
        findings = read_elem(file["obs"]).drop(columns="batch")
    return cells.assign(**{name: column.to_numpy() for name, column in findings.items()})


def _count_units(logged: Matrix, counts: Matrix) -> np.ndarray:
    """What one count of each cell was worth before the input's logarithm was taken."""
    normalised, totals = cell_totals(sparse.csr_matrix(logged).expm1()), cell_totals(counts)
    return np.divide(normalised, totals, out=np.ones_like(totals), where=totals > 0)


def _run(
    method: Configured,
    problem: AnnData,
    labels: list[str] | None,
    context: Context,
    keep_model: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    log.info("Running %s on %s", method.name, context.device)
    try:
        with showing_progress():
            return run_method(method, problem, labels, context, context.folder / OUTPUT_FILE, keep_model)
    except SkipError as error:
        raise InputError(f"{method.name} cannot run on this data: {error}") from None
