"""Brings stored values back to a count-like scale, and refuses those that are not on the declared one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from cellgauge.datasets.catalog import Entry
from cellgauge.datasets.fields import evaluate
from cellgauge.datasets.readers.parts import LARGEST_LOG_VALUE, looks_logged
from cellgauge.errors import InputError

LOG_OF_BASE = {"ln": 1.0, "log2": np.log(2), "log10": np.log(10)}


def restore_counts(data: AnnData, scale: Entry, count_layers: Sequence[str] = ()) -> None:
    """Undoes the declared scale in place. A refusal offers the file's other `count_layers`."""
    remedy = "Choose a layer of counts" + (f" (the file also has {', '.join(count_layers)})" if count_layers else "")
    kind, values = scale.get("kind", "counts"), data.X.data
    if not np.isfinite(values).all():
        raise InputError(f"{np.count_nonzero(~np.isfinite(values)):,} values are missing or infinite.")
    if (values < 0).any():
        raise InputError(f"Some values are negative, so the matrix is scaled or corrected. {remedy}.")
    if kind == "counts":
        _refuse_logs(data, remedy)
    elif kind in LOG_OF_BASE:
        if values.max(initial=0) > 2 * LARGEST_LOG_VALUE:
            raise InputError(f"The scale is declared as {kind}, but the values reach {values.max():g}.")
        values = np.expm1(values.astype(np.float64) * LOG_OF_BASE[kind])
    if "totals" in scale:
        totals = pd.to_numeric(evaluate(scale["totals"], data.obs)).to_numpy(float, na_value=np.nan)
        if np.isnan(totals).any():
            raise InputError(f"{np.isnan(totals).sum():,} cells have no total in {scale['totals']!r}.")
        values = np.rint(values * np.repeat(totals / scale["per"], np.diff(data.X.indptr)))
    if "umis" in scale:
        # A gene that showed every UMI is stored as half a molecule fewer, which must round up despite float32.
        values = np.floor(0.501 - scale["umis"] * np.expm1(-values.astype(np.float64) / scale["umis"]))
    data.X.data = np.multiply(values, scale.get("times", 1), dtype=np.float32)
    data.X.eliminate_zeros()


def _refuse_logs(data: AnnData, remedy: str) -> None:
    for batch, rows in data.obs.groupby("batch", observed=True).indices.items():
        values = data.X[rows].data
        if looks_logged(values):
            raise InputError(
                f"The values of batch {batch!r} look like logarithms: fractional, and at most {values.max():.3g}. "
                f"{remedy}, or set the scale's kind (`linear` takes the values as they are)."
            )
