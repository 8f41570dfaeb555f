"""What a method declares, is given, and gives back.

A method is one file with `METHOD = Method(...)` and `run(problem, context, *, setting=default, ...)`. The keyword-only
parameters are its settings. The file is imported to plan the workflow, so heavy libraries are imported inside `run`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from cellgauge.errors import InputError
from cellgauge.matrices import Matrix

UNLABELLED = -1


@dataclass(frozen=True, kw_only=True)
class Method:
    """A method's declaration.

    Attributes
    ----------
    takes, gives
        Scales. `log` is ln(1 + count / size factor); `own` is one of the method's that cannot be converted.
    labels
        `optional` methods also run with none; `needed` methods are then skipped.
    checks_labels
        It copes with batches that name their types differently, so such labels need not be refused.
    keeps_groups
        Imputation: it reads the batches and conditions, to keep the differences between them.
    settings
        `published`, or how the defaults differ from the published ones.
    slow
        Over ten minutes a run on two cores.
    inductive
        Can be fitted on the cells in `Problem.training` alone, and applied to all.
    oracle
        A control that is given the true counts in place of the observed ones.
    packages
        Import names of the third-party packages that do the work; their versions are recorded.
    builds_on
        A method that uses no labels, whose saved model this one continues from.
    """

    task: Literal["integration", "imputation"]
    origin: Literal["package", "port", "ours", "control"]
    takes: Literal["counts", "log"]
    gives: Literal["counts", "log", "own"]
    output: Literal["expression", "embedding", "both"] = "expression"
    labels: Literal["unused", "optional", "needed"] = "unused"
    checks_labels: bool = False
    keeps_groups: bool = False
    gpu: bool = False
    settings: str = "published"
    slow: bool = False
    inductive: bool = False
    oracle: bool = False
    packages: tuple[str, ...] = ()
    builds_on: str | None = None
    citation: str = ""

    def __post_init__(self) -> None:
        if self.task == "imputation" and (self.gives == "own" or self.output == "embedding"):
            raise InputError("an imputation method must give expression, as counts or on the log scale")
        if self.oracle and self.origin != "control":
            raise InputError("only a control may be an oracle, since an oracle is given the true counts")


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that a method may see.

    Attributes
    ----------
    matrix
        Cells × genes, float32 CSR, on the scale that the method takes.
    size_factors
        From the observed counts of all genes, also those not selected.
    batches, labels
        A code a cell, indexing `batch_names` and `label_names`. A label may be `UNLABELLED`; with no labels, all are.
    conditions
        Imputation: a code a cell for its biological condition, if the data has one.
    type_count
        The number of cell types, which every protocol gives away. For data with no labels it is assumed.
    training
        The cells to fit on: all, unless the experiment holds some out.
    """

    matrix: Matrix
    size_factors: np.ndarray
    genes: Sequence[str]
    batches: np.ndarray
    batch_names: Sequence[str]
    labels: np.ndarray
    label_names: Sequence[str]
    type_count: int
    training: np.ndarray
    conditions: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class Context:
    """Where and how a method runs. It may save a model in `folder`; `base` is the folder of what it builds on."""

    seed: int
    folder: Path
    device: str = "cpu"
    threads: int = 1
    base: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Output:
    """A method's result, with every cell and gene of the problem in its order. A bare matrix stands for `expression`.

    Attributes
    ----------
    expression
        The whole matrix, or an iterator over consecutive blocks of cells.
    components
        Integration: the corrected cells in few dimensions, in place of the principal components of `expression`.
    losses
        A curve a name, with a value a step or an epoch.
    notes
        Plain values for the run's record, such as the anchor that was chosen or the precision used.
    columns
        Findings with a value a cell, which become columns of the output's `obs`.
    model
        Gives the fitted model as arrays and JSON values, if it is to be saved. The method's file then also has
        `restore(state, device)`, which turns them into an `Applier`.
    """

    expression: Matrix | Iterator[Matrix] | None = None
    embedding: np.ndarray | None = None
    components: np.ndarray | None = None
    losses: Mapping[str, Sequence[float] | np.ndarray] = field(default_factory=dict)
    notes: Mapping[str, str | int | float | bool] = field(default_factory=dict)
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)
    model: Callable[[], dict[str, Any]] | None = None


Applier = Callable[[Problem, Context], Output]
