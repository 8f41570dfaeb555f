"""AutoImpute's autoencoder, with its gradients written out and TensorFlow 1's RMSProp."""

from itertools import islice

import numpy as np
import torch

from cellgauge.methods.imputation._steps import losses_by_step

HIDDEN = 2000
LEARNING_RATE = 1e-4
DECAY = 0.9
EPSILON = 1e-10
CHANGE_TO_STOP = 1e-4


class Autoencoder:
    def __init__(self, genes: int, device: torch.device) -> None:
        shapes = (genes, HIDDEN), (HIDDEN,), (HIDDEN, genes), (genes,)
        self.parameters = [torch.randn(shape, device=device) for shape in shapes]
        self.encoder, self.encoder_bias, self.decoder, self.decoder_bias = self.parameters

    def reconstruct(self, cells: torch.Tensor) -> torch.Tensor:
        return self._decode(self._encode(cells))

    def gradients(self, cells: torch.Tensor, observed: torch.Tensor) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The squared error on observed values, and the gradients of that plus half the squared weights."""
        hidden = self._encode(cells)
        residual = self._decode(hidden).sub_(cells).mul_(observed)
        error = residual.square().sum()
        at_output = residual.mul_(2)
        at_hidden = (at_output @ self.decoder.T).mul_(hidden).mul_(1 - hidden)
        return error, [
            (cells.T @ at_hidden).add_(self.encoder),
            at_hidden.sum(dim=0),
            (hidden.T @ at_output).add_(self.decoder),
            at_output.sum(dim=0),
        ]

    def _encode(self, cells: torch.Tensor) -> torch.Tensor:
        return (cells @ self.encoder).add_(self.encoder_bias).sigmoid_()

    def _decode(self, hidden: torch.Tensor) -> torch.Tensor:
        return (hidden @ self.decoder).add_(self.decoder_bias)


def fit(network: Autoencoder, cells: torch.Tensor, steps: int) -> np.ndarray:
    """Train on all cells at once until the error stops changing. Gives the squared error a cell at each step."""
    observed = (cells > 0).to(cells.dtype)
    # Unlike torch's, this RMSProp starts its mean squares at 1 and has epsilon inside the root.
    mean_squares = [torch.ones_like(parameter) for parameter in network.parameters]

    def step() -> torch.Tensor:
        error, gradients = network.gradients(cells, observed)
        for parameter, gradient, mean_square in zip(network.parameters, gradients, mean_squares, strict=True):
            mean_square.mul_(DECAY).addcmul_(gradient, gradient, value=1 - DECAY)
            parameter.addcmul_(gradient, (mean_square + EPSILON).rsqrt_(), value=-LEARNING_RATE)
        return error

    errors = [0.0]
    for error in islice(losses_by_step(step, cells.device), steps):
        errors.append(float(error) / len(cells))
        if abs(errors[-1] - errors[-2]) <= CHANGE_TO_STOP:
            break
    return np.array(errors[1:])
