"""Fitting IMAAE, and applying the fitted model to any cells."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from cellgauge.matrices import Matrix, dense, small_blocks
from cellgauge.models.imaae.anchors import tuple_targets
from cellgauge.models.imaae.networks import Autoencoder
from cellgauge.models.imaae.pairing import draw_tuples, one_batch_types
from cellgauge.models.imaae.prior import distance_from_prior
from cellgauge.models.imaae.schedules import SCHEDULES, Schedule
from cellgauge.models.imaae.trainer import Adversary, Trainer
from cellgauge.models.training import Precision, choose_precision, mixed_precision, seeded

CELLS_FOR_PRIOR_DISTANCE = 4096


@dataclass(frozen=True, kw_only=True)
class Imaae:
    """A fitted model. A cell's result depends on no other cell.

    Attributes
    ----------
    one_batch_types
        The types that only one batch had in training, each with that batch.
    """

    network: Autoencoder
    precision: Precision
    one_batch_types: dict[int, int]

    def encode(self, matrix: Matrix) -> np.ndarray:
        """Each cell's mean code."""
        codes = np.empty((matrix.shape[0], self.network.code_size), dtype=np.float32)
        for rows in small_blocks(*matrix.shape):
            codes[rows] = self.posterior(matrix[rows])[0]
        return codes

    def correct(self, matrix: Matrix, codes: np.ndarray, unchanged: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """Corrected log expression in blocks of cells, from their `codes`. Cells marked `unchanged` keep their own."""
        for rows in small_blocks(*matrix.shape):
            block = self._decode(codes[rows], matrix[rows])
            if unchanged is not None:
                block[unchanged[rows]] = dense(matrix[rows][unchanged[rows]])
            yield block

    def unshared(self, batches: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Marks the cells of each one-batch type, in that batch: nothing shows what they would be in another."""
        marked = np.zeros(len(labels), dtype=bool)
        for label, batch in self.one_batch_types.items():
            marked |= (labels == label) & (batches == batch)
        return marked

    @torch.inference_mode()
    def posterior(self, block: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation of the codes of a block of cells."""
        with mixed_precision(self.precision, self._device):
            mean, deviation = self.network.encode(self._tensor(block))
        return mean.cpu().numpy(), deviation.cpu().numpy()

    @torch.inference_mode()
    def _decode(self, codes: np.ndarray, block: Matrix) -> np.ndarray:
        cells = self._tensor(block) if self.network.residual else None
        with mixed_precision(self.precision, self._device):
            return self.network.decode(self._tensor(codes), cells).float().cpu().numpy()

    def _tensor(self, block: Matrix) -> torch.Tensor:
        return torch.from_numpy(dense(block)).to(self._device)

    @property
    def _device(self) -> torch.device:
        return next(self.network.parameters()).device


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A model, with the record of its training."""

    model: Imaae
    schedule: Schedule
    losses: dict[str, np.ndarray]
    prior_distance: float


def fit(
    matrix: Matrix,
    batches: np.ndarray,
    labels: np.ndarray,
    *,
    schedule: str | Schedule = "short",
    anchor: int | None = None,
    components: np.ndarray | None = None,
    code_size: int = 250,
    adversary: Adversary = "code",
    precision: Precision = "auto",
    device: str = "cpu",
    seed: int = 0,
) -> Fit:
    """Train on the cells of `matrix` (log expression) whose label is not negative.

    `anchor` is a batch, or None for the balanced anchor. With each cell's principal `components`, tuples are made of
    neighbours; without, of random cells.
    """
    rng, where = np.random.default_rng(seed), torch.device(device)
    precision = choose_precision(precision, where)
    tuples = draw_tuples(batches, labels, rng, components)
    plan = SCHEDULES[schedule](len(tuples.cells)) if isinstance(schedule, str) else schedule
    cells, places = np.unique(tuples.cells, return_inverse=True)

    sources = torch.empty((len(cells), matrix.shape[1]), dtype=getattr(torch, precision), device=where)
    for rows in small_blocks(*sources.shape):
        sources[rows] = torch.from_numpy(dense(matrix[cells[rows]])).to(where)
    targets = torch.from_numpy(tuple_targets(matrix, batches, tuples, anchor)).to(where)
    pairs = torch.from_numpy(np.column_stack([places, tuples.numbers])).to(where)
    with seeded(seed, where):
        network = Autoencoder(matrix.shape[1], code_size, residual=adversary == "alone").to(where)
        losses = Trainer(network, sources, targets, pairs, plan, adversary, precision).train()

    model = Imaae(network=network, precision=precision, one_batch_types=one_batch_types(batches, labels))
    sample = rng.permutation(tuples.cells)[:CELLS_FOR_PRIOR_DISTANCE]
    distance = distance_from_prior(*model.posterior(matrix[sample]))
    return Fit(model=model, schedule=plan, losses=losses, prior_distance=distance)
