"""What the imputation scorers read from the evidence. All share one log scale, set by the observed size factors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import dense, to_log
from cellgauge.metrics.labels import as_text
from cellgauge.scoring.contract import Evidence

if TYPE_CHECKING:
    import pandas as pd

EVERY = slice(None)


def true_types(evidence: Evidence) -> np.ndarray:
    return as_text(evidence.truth.obs["celltype"])


def observed_factors(evidence: Evidence) -> np.ndarray:
    return evidence.problem.obs["size_factor"].to_numpy(dtype=np.float32)


def log_output(evidence: Evidence, cells: slice | np.ndarray = EVERY, genes: slice | np.ndarray = EVERY) -> np.ndarray:
    """The imputed counts as ln(1 + x / s)."""
    return dense(to_log(evidence.output.X[:, genes][cells], observed_factors(evidence)[cells]))


def bulk_samples(evidence: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The positions of the genes measured in bulk, their counts (samples × genes), and each sample's type."""
    if "bulk" not in evidence.truth.varm:
        raise SkipError("the dataset has no bulk samples")
    counts = np.asarray(evidence.truth.varm["bulk"], dtype=np.float64)
    measured = np.flatnonzero(~np.isnan(counts).any(axis=1))
    if len(measured) < 2:
        raise SkipError("fewer than two of the genes were measured in bulk")
    return measured, counts[measured].T, np.asarray(evidence.truth.uns["bulk_types"], dtype=str)


def expression_table(evidence: Evidence, genes: Sequence[str], cells: slice | np.ndarray = EVERY) -> pd.DataFrame:
    """A row for each cell and each of the named genes that exists: cell, celltype, gene, value."""
    import pandas as pd

    names = evidence.problem.var_names
    present = [gene for gene in genes if gene in names]
    values = log_output(evidence, cells, names.get_indexer(present))
    return pd.DataFrame(
        {
            "cell": np.tile(evidence.problem.obs_names[cells], len(present)),
            "celltype": np.tile(true_types(evidence)[cells], len(present)),
            "gene": np.repeat(np.array(present, dtype=str), len(values)),
            "value": values.T.ravel(),
        }
    )
