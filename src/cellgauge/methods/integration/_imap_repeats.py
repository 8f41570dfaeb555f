"""Half of the iMAP package's arithmetic is repeated or thrown away. Leaving that out gives the same gradients."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from imap import stage1
from torch import nn

from cellgauge.models.imaae.mish import Mish
from cellgauge.models.training import Precision, mixed_precision

Forward = Callable[..., torch.Tensor]


@contextmanager
def without_repeats(precision: Precision) -> Iterator[None]:
    with (
        mock.patch.object(stage1.Encoder, "forward", _trained_at(precision, _encode_once)),
        mock.patch.object(stage1.Decoder, "forward", _trained_at(precision, _decode_each_batch_once)),
        mock.patch.object(stage1, "Mish", Mish),
        nn.modules.module.register_module_forward_hook(_detach_for_critic),
    ):
        yield


def _trained_at(precision: Precision, forward: Forward) -> Forward:
    def cast(self: nn.Module, *inputs: torch.Tensor) -> torch.Tensor:
        with mixed_precision(precision if self.training else "float32", inputs[0].device):
            return forward(self, *inputs).float()

    return cast


def _encode_once(self: stage1.Encoder, cells: torch.Tensor) -> torch.Tensor:
    """A step encodes the same cells three times, and each pass also moves the running statistics."""
    if cells.requires_grad or not self.training:
        return self.encoder(cells)
    averages = [average.data for name, average in self.named_buffers() if "running_" in name]
    kept = 1 - self.encoder[1].momentum
    if cells is getattr(self, "cells", None):
        for average, gain in zip(averages, self.gains, strict=True):
            average.mul_(kept).add_(gain)
    else:
        remainders = [average * kept for average in averages]
        self.cells, self.codes = cells, self.encoder(cells)
        self.gains = [average - remainder for average, remainder in zip(averages, remainders, strict=True)]
    return self.codes


def _decode_each_batch_once(self: stage1.Decoder, codes: torch.Tensor, batches: torch.Tensor) -> torch.Tensor:
    """The second decoder sees only a cell's one-hot batch, so it has one output a batch."""
    offsets = self.decoder2(torch.eye(batches.shape[1], device=batches.device))
    return self.relu(self.decoder(torch.cat([codes, batches], dim=1)) + batches @ offsets)


def _detach_for_critic(module: nn.Module, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> Any:
    """The critic's step also finds the generator's gradients, unused. Only the generator's own step marks its input."""
    return output.detach() if type(module).__name__ == "Generator" and not inputs[0].requires_grad else output
