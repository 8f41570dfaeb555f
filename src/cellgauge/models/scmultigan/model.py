"""Fitting scMultiGAN to counts, and applying the fitted imputer to any cells with the same genes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from cellgauge.errors import InputError
from cellgauge.matrices import Matrix, dense, row_blocks
from cellgauge.models.scmultigan.compact import compact_networks
from cellgauge.models.scmultigan.published import published_networks
from cellgauge.models.scmultigan.recipe import COMPACT, Recipe
from cellgauge.models.scmultigan.scale import scale
from cellgauge.models.scmultigan.trainer import Curves, Trainer
from cellgauge.models.training import Precision, choose_precision, seeded

CELLS_KEPT_OF_EACH_TYPE = 32
CELLS_A_PASS = 64


@dataclass(frozen=True, kw_only=True)
class ScMultiGAN:
    """A fitted model. `types` are the labels it was trained on, sorted, and `cells` is how many cells it saw."""

    imputer: nn.Module
    recipe: Recipe
    genes: int
    types: np.ndarray
    cells: int
    precision: Precision
    losses: Curves

    def impute(self, counts: Matrix, labels: np.ndarray, seed: int = 0) -> Iterator[np.ndarray]:
        """Consecutive blocks of `counts`, with the zeros filled on each cell's own count scale."""
        _check_labels(counts, labels)
        if counts.shape[1] != self.genes:
            raise InputError(f"the model was fitted to {self.genes} genes, but these cells have {counts.shape[1]}")
        if len(unknown := np.setdiff1d(labels, self.types)):
            raise InputError(f"the model was not trained on the labels {unknown.tolist()}; relabel those cells")
        return (self._fill(counts[rows], labels[rows], seed + rows.start) for rows in row_blocks(*counts.shape))

    def _fill(self, counts: Matrix, labels: np.ndarray, seed: int) -> np.ndarray:
        device = next(self.imputer.parameters()).device
        scaled = scale(counts, self.recipe.scale_by_cell)
        values = torch.from_numpy(scaled.values).to(device)
        passes = zip(values.split(CELLS_A_PASS), _one_hot(labels, self.types, device).split(CELLS_A_PASS), strict=True)
        with seeded(seed, device), torch.no_grad():
            guess = torch.cat([self.imputer(cells, cells.sign(), label).sigmoid() for cells, label in passes])
        observed = dense(counts)
        return np.where(observed > 0, observed, scaled.counts(guess.cpu().numpy()))


def fit(
    counts: Matrix,
    labels: np.ndarray,
    recipe: Recipe = COMPACT,
    *,
    seed: int = 0,
    device: str = "cpu",
    precision: Precision = "auto",
) -> ScMultiGAN:
    """Train on cells × genes `counts`, with a label for every cell."""
    _check_labels(counts, labels)
    where = torch.device(device)
    precision = choose_precision(precision, where)
    rows = sample_cells(labels, recipe.max_cells, seed)
    genes, types = counts.shape[1], np.unique(labels)
    values = torch.from_numpy(scale(counts[rows], recipe.scale_by_cell).values).to(where)
    if recipe.networks == "compact":
        networks = compact_networks(values, len(types), recipe.zero_weight or 0.0)
    else:
        networks = published_networks(genes, len(types))
    with seeded(seed, where):
        imputer, losses = Trainer(values, _one_hot(labels[rows], types, where), networks, recipe, precision).train()
    return ScMultiGAN(
        imputer=imputer.eval(),
        recipe=recipe,
        genes=genes,
        types=types,
        cells=len(rows),
        precision=precision,
        losses=losses,
    )


def sample_cells(labels: np.ndarray, limit: int, seed: int) -> np.ndarray:
    """The sorted rows of at most `limit` random cells. Each type's first few come first, so that rare ones stay."""
    # A stream of its own: the bare seed gives the order in which labels are spoiled.
    shuffled = np.random.default_rng([seed, 1]).permutation(len(labels))
    place_in_type = np.empty(len(labels), dtype=np.int64)
    for label in np.unique(labels):
        members = labels[shuffled] == label
        place_in_type[members] = np.arange(members.sum())
    priority = np.minimum(place_in_type, CELLS_KEPT_OF_EACH_TYPE)
    return np.sort(shuffled[np.argsort(priority, kind="stable")[:limit]])


def _one_hot(labels: np.ndarray, types: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.tensor(labels[:, None] == types, dtype=torch.float32, device=device)


def _check_labels(counts: Matrix, labels: np.ndarray) -> None:
    if len(labels) != counts.shape[0] or not len(labels):
        raise InputError(f"scMultiGAN needs cells with a label each, but got {counts.shape[0]} and {len(labels)}")
