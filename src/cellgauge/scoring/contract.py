"""What a scorer is given, and gives back.

A scorer is one file in `integration/` or `imputation/` with `score(evidence, *, option=default, ...)`, which yields
`Score` and `Detail` values. The file is imported to plan the workflow, so heavy libraries are imported inside `score`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from anndata import AnnData


@dataclass(frozen=True)
class Protocol:
    """One way to judge a run: against `labels` (text, one a cell), on the cells where `scored` is true.

    Clustering is fitted on all cells whatever the protocol. A cell with no true label has "" and is never scored.
    """

    name: str
    labels: np.ndarray
    scored: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One run, and all there is to judge it by. The three matrices share their cells and genes, in order.

    Attributes
    ----------
    problem
        `X`, the observed counts (CSR); `obs["batch"]`, `obs["size_factor"]`; for integration, `obsm["X_pca"]`, the top
        components of the uncorrected log expression.
    truth
        `obs["celltype"]` (may be missing for a cell), `obs["batch"]` and the dataset's other columns, such as `hour`.
        `obs["rank"]` is a random order on [0, 1), whose lowest cells were trained on. Where the experiment has them:
        `X`, the counts before dropout or masking (CSR); `layers["held_out"]`, the withheld molecules; what
        `cellgauge.problems.planting` adds; `varm["bulk"]`, bulk counts (genes × samples, NaN for a gene not measured)
        and `uns["bulk_types"]`, a type a sample; `uns["removed"]`, the cells a scenario took out, as `log` (CSR),
        `celltype` and `batch`. For integration, `obsm` has all the genes, selected or not: their `counts`, those
        `held_out`, and their components, `X_all_genes`; and any `proteins`.
    output
        Imputation: `X`, dense counts. Integration: `obsm["X_integrated"]`; `X`, corrected expression, if the method
        gives it; `obsm["X_code"]`, its own embedding, if it gives both.
    cache
        A folder that the experiment's runs share, for costly results that depend on the truth alone.
    """

    problem: AnnData
    truth: AnnData
    output: AnnData
    protocols: Sequence[Protocol]
    seed: int
    cache: Path | None = None


@dataclass(frozen=True)
class Score:
    """One number. With no `protocol` it rests on no labels, and holds under each. NaN comes with a `reason`."""

    metric: str
    value: float
    protocol: str | None = None
    group: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Detail:
    """A small table that a figure needs, such as a score for each cell. It is stored as `<name>.tsv.gz`."""

    name: str
    table: pd.DataFrame
