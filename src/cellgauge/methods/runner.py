"""Run one method on one problem: show it what it may see, time it, and store what it gives."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import write_elem

from cellgauge.errors import SkipError
from cellgauge.matrices import Matrix, to_log
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.registry import Configured
from cellgauge.methods.writer import OutputError, write_output

LOSS_POINTS = 200
ASSUMED_TYPES = (2, 20)


def run_method(
    method: Configured,
    problem: AnnData,
    labels: Sequence[str] | None,
    context: Context,
    path: Path,
    keep_model: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """Write the output to `path`, and give the facts of the run. An unlabelled cell's label is "".

    `keep_model` is called with the fitted model's state, once the output is written.
    """
    shown = shown_problem(problem, labels, method.declared)
    stopwatch = _Stopwatch()
    given = method.run(shown, context, **method.settings)
    stopwatch.stop()

    output = given if isinstance(given, Output) else Output(expression=given)
    if isinstance(output.expression, Iterator):
        output = replace(output, expression=stopwatch.timing(output.expression))
    elif isinstance(output.expression, pd.DataFrame):
        _require_order(output.expression, problem)
        output = replace(output, expression=output.expression.to_numpy())
    clipped = write_output(output, method.declared, problem, path)
    if output.columns:
        with h5py.File(path, "r+") as file:
            write_elem(file, "obs", problem.obs[["batch"]].assign(**output.columns))
    if keep_model and output.model:
        keep_model(output.model())
    return {
        "seconds": stopwatch.seconds,
        "notes": {**output.notes, **({"negative_counts_clipped": clipped} if clipped else {})},
        "losses": {
            name: _thinned(np.asarray(curve, dtype=float)) for name, curve in output.losses.items() if len(curve)
        },
    }


def shown_problem(problem: AnnData, labels: Sequence[str] | None, declared: Method) -> Problem:
    given = pd.Categorical([label or None for label in labels or [""] * problem.n_obs])
    if declared.labels == "needed" and (given.codes == UNLABELLED).all():
        raise SkipError("the method needs labels, and no cell has one")
    training = problem.obs["training"].to_numpy()
    if not (declared.inductive or training.all()):
        raise SkipError("the method cannot be fitted on some cells and applied to others")
    factors = problem.obs["size_factor"].to_numpy()
    batches = pd.Categorical(problem.obs["batch"]).remove_unused_categories()
    return Problem(
        matrix=to_log(problem.X, factors) if declared.takes == "log" else problem.X,
        size_factors=factors,
        genes=list(problem.var_names),
        batches=batches.codes.astype(np.int64),
        batch_names=list(batches.categories),
        labels=given.codes.astype(np.int64),
        label_names=list(given.categories),
        type_count=int(problem.uns["type_count"]) or assumed_type_count(problem.n_obs),
        training=training,
        conditions=pd.factorize(problem.obs["condition"], sort=True)[0] if "condition" in problem.obs else None,
    )


def assumed_type_count(cells: int) -> int:
    """For data with no labels at all: 3 for 300 cells, 10 for 3,000. Splitting a type harms less than merging two."""
    return int(np.clip(round((cells / 30) ** 0.5), *ASSUMED_TYPES))


def _require_order(table: pd.DataFrame, problem: AnnData) -> None:
    if not (table.columns.equals(problem.var_names) and table.index.equals(pd.RangeIndex(problem.n_obs))):
        raise OutputError("the method's table does not have the problem's cells and genes in their order")


def _thinned(curve: np.ndarray) -> list[tuple[int, float]]:
    """A long curve as (step, mean) over consecutive stretches."""
    stretches = np.array_split(np.arange(len(curve)), min(len(curve), LOSS_POINTS))
    return [(int(steps[-1]) + 1, float(curve[steps].mean())) for steps in stretches]


@dataclass
class _Stopwatch:
    """Counts the time spent in a method, also while it makes its blocks, and not the time spent storing them."""

    seconds: float = 0.0

    def __post_init__(self) -> None:
        self._started = time.perf_counter()

    def stop(self) -> None:
        self.seconds += time.perf_counter() - self._started

    def timing(self, blocks: Iterator[Matrix]) -> Iterator[Matrix]:
        self._started = time.perf_counter()
        for block in blocks:
            self.stop()
            yield block
            self._started = time.perf_counter()
        self.stop()
