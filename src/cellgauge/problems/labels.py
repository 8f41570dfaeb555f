"""The label modes: what a method is told about each cell's type, and what it is then judged against."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

NO_LABEL = ""
HIDDEN_SHARE = 0.3
SPOILED_HIDDEN_SHARE = 0.15
SPOILED_PERMUTED_SHARE = 0.2


class Labelling(NamedTuple):
    """A method gets `given`, and is judged against `judged` on the cells where `scored` is true."""

    given: np.ndarray
    judged: np.ndarray
    scored: np.ndarray


def true_labels(obs: pd.DataFrame) -> np.ndarray:
    return obs["celltype"].astype(object).fillna(NO_LABEL).to_numpy(dtype=str)


def labelling(obs: pd.DataFrame, mode: str, seed: int) -> Labelling:
    """Apply a label mode to the cells of `obs`. The draw depends on their types, their batches and the seed alone."""
    return _MODES[mode](true_labels(obs), obs["batch"].to_numpy(dtype=str), np.random.default_rng(seed))


def _all(types: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> Labelling:
    return Labelling(types, types, types != NO_LABEL)


def _none(types: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> Labelling:
    return Labelling(np.full_like(types, NO_LABEL), types, types != NO_LABEL)


def _hidden(types: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> Labelling:
    groups = pd.Series(rng.random(len(types))).groupby([types, batches])
    hidden = (groups.rank() <= np.rint(HIDDEN_SHARE * groups.transform("size"))).to_numpy() & (types != NO_LABEL)
    return Labelling(np.where(hidden, NO_LABEL, types), types, hidden)


def _spoiled(types: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> Labelling:
    order = rng.permutation(np.flatnonzero(types != NO_LABEL))
    cuts = np.rint(np.cumsum([SPOILED_HIDDEN_SHARE, SPOILED_PERMUTED_SHARE]) * len(order)).astype(int)
    hidden, permuted, _ = np.split(order, cuts)
    given = types.copy()
    given[hidden] = NO_LABEL
    given[permuted] = rng.permutation(types[permuted])
    return Labelling(given, types, np.isin(np.arange(len(types)), order[: cuts[1]]))


def _random(types: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> Labelling:
    labelled = types != NO_LABEL
    given = types.copy()
    given[labelled] = rng.permutation(types[labelled])
    return Labelling(given, given, labelled)


_MODES: dict[str, Callable[[np.ndarray, np.ndarray, np.random.Generator], Labelling]] = {
    "all": _all,
    "hidden": _hidden,
    "spoiled": _spoiled,
    "random": _random,
    "none": _none,
}
