"""Builds a dataset from its files as the catalog describes: read, annotate, select, rescale, name and join."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

from cellgauge.datasets.catalog import Entry
from cellgauge.datasets.fields import evaluate
from cellgauge.datasets.names import unique_cells, unique_names
from cellgauge.datasets.proteins import attach_proteins, require_same_proteins
from cellgauge.datasets.readers.formats import read_annotations, read_matrix
from cellgauge.datasets.readers.parts import choose
from cellgauge.datasets.scales import restore_counts
from cellgauge.errors import InputError

Paths: TypeAlias = Mapping[str, Path]

SINGLE_BATCH = {"value": "all"}
NO_LABEL = {"value": None}


def assemble(entry: Entry, paths: Paths) -> AnnData:
    """The entry's parts, one after another, on the genes that all have. A part's keys override the entry's."""
    parts = [_load_part({**entry, **part}, paths) for part in entry.get("parts", [{}])]
    if len({"condition" in part.obs for part in parts}) > 1:
        raise InputError("Only some of the dataset's parts have a `condition`. Give one to all or to none.")
    require_same_proteins(parts)
    names = pd.Index([name for part in parts for name in part.obs_names])
    data = parts[0] if len(parts) == 1 else anndata.concat(parts, join="inner", index_unique="-", uns_merge="first")
    if data.n_vars == 0:
        raise InputError("The dataset has no genes left. If it has several parts, they must name genes alike.")
    if data.n_obs == 0:
        raise InputError("The dataset has no cells left. Check its `keep` and `celltype` keys.")
    if entry.get("distinct"):
        distinct = _distinct_rows(data)
        data.obs_names = pd.RangeIndex(data.n_obs).astype(str)  # AnnData warns of repeats, which are settled below.
        data, names = data[distinct].copy(), names[distinct]
    data.obs_names = unique_cells(names, data.obs["batch"])
    return data


def _load_part(part: Entry, paths: Paths) -> AnnData:
    path = choose(paths, part["matrix"]["file"], "file")
    stored = read_matrix(path, **_without(part["matrix"], "file"))
    try:
        cells = _annotate(stored.obs, part["annotations"], paths) if "annotations" in part else stored.obs
        genes = _name_genes(stored.var_names, part.get("genes", {}), paths)
        proteins = _meeting(part["proteins"], stored.var) if "proteins" in part else np.zeros(len(genes), dtype=bool)
        kept_cells, kept_genes = _select_cells(cells, part), genes.notna() & ~proteins
        data = AnnData(stored.X[kept_cells][:, kept_genes])
        if "proteins" in part:
            attach_proteins(data, stored.X[:, proteins][kept_cells], stored.var_names[proteins])
        cells = cells[kept_cells]
        described = _describe(cells, part)
        data.obs = cells.assign(batch=described["batch"].array)
        restore_counts(data, part.get("scale", {}), stored.uns.get("count_layers", ()))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    data.obs = described
    data.var_names = unique_names(genes[kept_genes], "gene")
    return data


def _without(mapping: Entry, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}


def _annotate(cells: pd.DataFrame, source: Entry, paths: Paths) -> pd.DataFrame:
    """Adds a table's columns to the cells. Cells that it does not list get missing values."""
    path = choose(paths, source["file"], "file")
    table = read_annotations(path, **_without(source, "file", "id", "match", "in_order"))
    if source.get("in_order"):
        if len(table) != len(cells):
            raise InputError(f"{path.name} has {len(table):,} rows for {len(cells):,} cells.")
    else:
        ids, wanted = evaluate(source.get("id", table.columns[0]), table), evaluate(source.get("match", {}), cells)
        listed = (ids.isin(wanted) & ids.notna()).to_numpy(bool)
        if not listed.any():
            raise InputError(
                f"{path.name} lists none of the cells: it has ids like {ids.iloc[0]!r}, and the matrix "
                f"{wanted.iloc[0]!r}. Check the annotations' `id`, and whether the matrix has genes or cells as rows."
            )
        table = table[listed].set_axis(ids[listed])
        if table.index.has_duplicates:
            raise InputError(f"{path.name} lists {table.index[table.index.duplicated()][0]!r} more than once.")
        table = table.reindex(wanted)
    return cells.assign(**{name: column.array for name, column in table.items()})


def _meeting(tests: Sequence[Entry], table: pd.DataFrame) -> np.ndarray:
    """Which rows pass all the tests."""
    passed = np.ones(len(table), dtype=bool)
    for test in tests:
        values = evaluate(_without(test, "among"), table)
        passed &= values.isin([str(value) for value in test["among"]]).to_numpy(bool)
    return passed


def _select_cells(cells: pd.DataFrame, part: Entry) -> np.ndarray:
    kept = _meeting(part.get("keep", []), cells)
    if part.get("labelled_only"):
        kept &= evaluate(part.get("celltype", NO_LABEL), cells).notna().to_numpy()
    return kept


def _describe(cells: pd.DataFrame, part: Entry) -> pd.DataFrame:
    """Each cell's name, batch and type, and its condition and hour where the entry gives them."""
    names = _complete(part["cell_names"], cells, "name").to_numpy(object) if "cell_names" in part else cells.index
    described = pd.DataFrame(index=names)
    described["batch"] = _complete(part.get("batch", SINGLE_BATCH), cells, "batch").array
    described["celltype"] = evaluate(part.get("celltype", NO_LABEL), cells).array
    if "condition" in part:
        described["condition"] = _complete(part["condition"], cells, "condition").array
    if "hour" in part:
        hours = pd.to_numeric(evaluate(part["hour"], cells), errors="coerce").to_numpy(float, na_value=np.nan)
        if np.isnan(hours).any():
            raise InputError(f"{np.isnan(hours).sum():,} of {len(cells):,} cells have no number for their hour.")
        described["hour"] = hours
        if "celltype" not in part:
            described["celltype"] = [f"{hour:g} h" for hour in hours]
    return described


def _complete(field: str | Entry | Sequence[Entry], cells: pd.DataFrame, what: str) -> pd.Series:
    values = evaluate(field, cells)
    if missing := values.isna().sum():
        raise InputError(f"{missing:,} of {len(cells):,} cells have no {what}.")
    return values


def _name_genes(names: pd.Index, rule: Entry, paths: Paths) -> pd.Index:
    """The genes' final names; missing for those that are dropped."""
    if "names" in rule:
        listed = read_annotations(choose(paths, rule["names"], "file"), header=False, separator="\t").iloc[:, 0]
        if len(listed) != len(names):
            raise InputError(f"{len(listed):,} names are given for {len(names):,} genes.")
        names = pd.Index(listed.to_numpy())
    if "drop" in rule:
        names = names.where(~names.str.match(rule["drop"], na=True))
    if "translate" in rule:
        table = read_annotations(choose(paths, rule["translate"]["file"], "file"))
        old, new = (evaluate(rule["translate"][side], table) for side in ("from", "to"))
        names = names.map(dict(zip(old[new.notna()], new.dropna(), strict=True)))
    return names


def _distinct_rows(data: AnnData) -> np.ndarray:
    """Which cells are not exact copies of an earlier one."""
    data.X.sort_indices()
    return ~pd.Index([row.indices.tobytes() + row.data.tobytes() for row in data.X], dtype=object).duplicated()
