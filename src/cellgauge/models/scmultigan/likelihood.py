"""Training the compact imputer on a count likelihood, in which a zero is evidence like any other count."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from cellgauge.models.scmultigan.compact import Imputer
from cellgauge.models.scmultigan.recipe import COMPACT
from cellgauge.models.training import repeat

BATCH_SIZE = 64
INPUT_GAIN = 0.15
HIDDEN_RATE = 3e-3
GENE_RATE = 1e-2
GENE_DECAY = 0.1
LEAST_SHARE = 1e-30


@dataclass(frozen=True)
class Cells:
    """Dense counts, each cell's total over the typical one, and its one-hot label."""

    counts: torch.Tensor
    depths: torch.Tensor
    labels: torch.Tensor

    def values(self) -> torch.Tensor:
        return (self.counts / self.depths.clamp(min=LEAST_SHARE)[:, None]).log1p_().mul_(INPUT_GAIN)


def expected_counts(imputer: Imputer, cells: Cells) -> np.ndarray:
    """Each cell's total, shared among the genes as the imputer predicts."""
    with torch.no_grad():
        shares = imputer(cells.values(), torch.ones(1), cells.labels).softmax(dim=1)
    return shares.mul_(cells.counts.sum(dim=1, keepdim=True)).numpy()


def train_on_counts(cells: Cells, steps: int, start: torch.nn.Module | None = None) -> tuple[Imputer, np.ndarray]:
    """An imputer that predicts hidden genes' counts, and its Poisson loss a molecule at each step.

    It begins at the genes' overall shares, with the hidden layers of the imputer `start` if there is one.
    """
    values, totals = cells.values(), cells.counts.sum(dim=1, keepdim=True)
    imputer = Imputer(cells.labels.shape[1], values.mean(dim=0))
    decoder = imputer.decoder
    if start is not None:
        decoder.load_state_dict(start.get_submodule("decoder").state_dict() | {"genes.weight": decoder.genes.weight})
    decoder.baseline = (cells.counts.sum(dim=0) / totals.sum().clamp(min=LEAST_SHARE)).clamp(min=LEAST_SHARE).log()
    hidden_layers = [weight for weight in imputer.parameters() if weight is not decoder.genes.weight]
    genes: dict[str, Any] = {"params": [decoder.genes.weight], "lr": GENE_RATE, "weight_decay": GENE_DECAY}
    optimiser = torch.optim.AdamW([{"params": hidden_layers}, genes], HIDDEN_RATE, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: min(1, 2 * (1 - done / steps)))
    molecules = max(1.0, BATCH_SIZE * COMPACT.hidden_share * float(totals.mean()))
    shuffles = [torch.randperm(len(values)) for _ in range(math.ceil(steps * BATCH_SIZE / len(values)))]
    batches = iter(torch.cat(shuffles).split(BATCH_SIZE))

    def step() -> torch.Tensor:
        rows = next(batches)
        hidden = torch.rand(values.shape[1]) < COMPACT.hidden_share
        logits = imputer(values[rows], ~hidden / (1 - COMPACT.hidden_share), cells.labels[rows])
        scored = hidden.nonzero()[:, 0]
        log_shares = logits.log_softmax(dim=1).index_select(1, scored)
        counts = cells.counts[rows].index_select(1, scored)
        loss = (totals[rows] * log_shares.exp() - counts * log_shares).sum() / molecules
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        return loss

    losses = repeat(step, steps, values.device)
    return imputer.eval(), losses
