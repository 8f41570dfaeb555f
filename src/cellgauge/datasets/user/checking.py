"""Turns a user's AnnData into the dataset that every later stage takes, or says what is wrong with it."""

from __future__ import annotations

import logging
import re

import pandas as pd
from anndata import AnnData
from scipy import sparse

from cellgauge.datasets.fields import as_text
from cellgauge.datasets.limits import require_room
from cellgauge.datasets.names import categories, unique_cells, unique_names
from cellgauge.datasets.readers.parts import annotated, choose, count_layers, listed, sparse_rows
from cellgauge.datasets.readers.text import MISSING
from cellgauge.datasets.user.spelling import require_one_vocabulary
from cellgauge.datasets.user.values import make_counts
from cellgauge.errors import InputError

NO_GROUP = ("", "nan", "NaN", "<NA>")  # What a missing value becomes as text. "NA" may well name a batch.
NO_LABEL = (*NO_GROUP, *MISSING)
PLACEHOLDER = (
    r"(?i)\W*(?:unknown|un(?:assign|label+|annotat|classifi|determin|defin|identifi|resolv)ed|no[ _-]?label"
    r"|not[ _-]?(?:assign|determin)ed|none|null|missing|na|n/a|tbd|others?)(?:[ _-]?cells?)?\W*|[\s?._-]+"
)

log = logging.getLogger(__name__)


def checked_dataset(
    adata: AnnData,
    *,
    batch_key: str | None = None,
    label_key: str | None = None,
    condition_key: str | None = None,
    source: str = "the data",
    scale: str | None = None,
    check_labels: bool = True,
    copy: bool = True,
) -> AnnData:
    """A new AnnData as `load_dataset` gives it, with every cell and gene of `adata` in its place.

    Parameters
    ----------
    batch_key
        The column of batches. By default it is `batch`, and without such a column all cells share one batch.
    label_key, condition_key
        The columns of cell types, which may have gaps, and of a biological condition.
    source
        What to call the data in an error.
    scale
        "counts" takes the values as they are, and "log1p" undoes ln(1 + x). By default they must look like counts.
    check_labels
        Whether to refuse batches that seem to name their types differently.
    copy
        Without it the result shares its matrix with `adata`, which must be as `read` gives it.
    """
    try:
        cells = _describe(adata.obs, batch_key, label_key, condition_key)
        if check_labels:
            require_one_vocabulary(cells["celltype"], cells["batch"])
        data = annotated(_copied_matrix(adata) if copy else adata.X, cells, pd.DataFrame(index=adata.var_names))
        make_counts(data, scale, _count_layers(adata))
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    data.obs_names = unique_cells(data.obs_names, data.obs["batch"])
    data.var_names = unique_names(data.var_names, "gene")
    return data


def _describe(
    obs: pd.DataFrame, batch_key: str | None, label_key: str | None, condition_key: str | None
) -> pd.DataFrame:
    batch_key = batch_key or ("batch" if "batch" in obs else None)
    columns = {
        "batch": _complete(obs, batch_key, "batch") if batch_key else pd.Series("all", index=obs.index),
        "celltype": _labels(obs, label_key) if label_key else pd.Series(None, index=obs.index, dtype=object),
    }
    if condition_key:
        columns["condition"] = _complete(obs, condition_key, "condition")
    return pd.DataFrame({name: categories(values) for name, values in columns.items()}, index=obs.index)


def _text(obs: pd.DataFrame, key: str, missing: tuple[str, ...]) -> pd.Series:
    text = as_text(choose(dict(obs.items()), key, "column"))
    return text.mask(text.str.strip().isin(missing))


def _labels(obs: pd.DataFrame, key: str) -> pd.Series:
    labels = _text(obs, key, NO_LABEL)
    placeholders = [label for label in labels.dropna().unique() if re.fullmatch(PLACEHOLDER, label)]
    if (unnamed := labels.isin(placeholders)).any():
        log.warning(
            "%d cells are taken as unlabelled: %s names no type.", unnamed.sum(), listed(map(repr, placeholders))
        )
    return labels.mask(unnamed)


def _complete(obs: pd.DataFrame, key: str, kind: str) -> pd.Series:
    values = _text(obs, key, NO_GROUP)
    if (gaps := values.isna().to_numpy()).any():
        raise InputError(
            f"{gaps.sum():,} of {len(obs):,} cells have no {kind} in column {key!r}, such as {obs.index[gaps][0]!r}. "
            "Fill it in, or remove those cells."
        )
    return values


def _copied_matrix(adata: AnnData) -> sparse.spmatrix:
    if 0 in adata.shape:
        raise InputError(f"There are {adata.n_obs:,} cells and {adata.n_vars:,} genes. Give some of each.")
    matrix = adata.X[:] if adata.isbacked else adata.X
    if matrix is None:
        raise InputError(f"X is empty. Choose a layer of counts: {', '.join(_count_layers(adata)) or 'there is none'}.")
    require_room(adata.n_obs, adata.n_vars, matrix.nnz if sparse.issparse(matrix) else 0)
    return sparse.csr_matrix(matrix, copy=True) if sparse.issparse(matrix) else sparse_rows(matrix)


def _count_layers(adata: AnnData) -> list[str]:
    """The layers that look like counts, here or in the file that `read` took this one from."""
    others = dict(adata.layers) | ({"raw": adata.raw.X} if adata.raw is not None and not adata.isbacked else {})
    values = {name: matrix.data if sparse.issparse(matrix) else matrix for name, matrix in others.items()}
    return count_layers(values, "X") or list(adata.uns.get("count_layers", ()))
