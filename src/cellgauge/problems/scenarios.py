"""Which cells an experiment has: closed, partial and open sets of types, and subsamples."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cellgauge.errors import InputError


def cells_of(obs: pd.DataFrame, types_by_batch: Mapping[str, Sequence[str]]) -> np.ndarray:
    """A mask of the cells of the named types in the named batches."""
    named = np.zeros(len(obs), dtype=bool)
    for batch, types in types_by_batch.items():
        _require_known([batch], obs["batch"], "batch")
        _require_known(types, obs["celltype"], "cell type")
        named |= ((obs["batch"] == batch) & obs["celltype"].isin(types)).to_numpy()
    return named


def subsample(total: int, count: int | None, rng: np.random.Generator) -> np.ndarray:
    """Ascending indices of `count` out of `total`, or of all. With one seed, a smaller sample lies in a larger one."""
    return np.sort(rng.permutation(total)[:count])


def _require_known(names: Sequence[str], column: pd.Series, what: str) -> None:
    known = sorted(column.dropna().unique())
    for name in names:
        if name not in known:
            raise InputError(f"the dataset has no {what} {name!r}; it has {', '.join(known)}")
