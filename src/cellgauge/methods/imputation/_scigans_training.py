"""Training scIGANs as a boundary equilibrium GAN, and drawing cells from it."""

from copy import deepcopy

import numpy as np
import torch

from cellgauge.methods.imputation._scigans_networks import NOISE, Discriminator, Generator
from cellgauge.methods.imputation._steps import losses_by_step
from cellgauge.models.arithmetic import fast_float32
from cellgauge.models.training import adam, seeded

BATCH = 8
LEARNING_RATE = 2e-4
BETAS = (0.5, 0.999)
BALANCE = 0.95
CONTROL_GAIN = 0.001
GAIN_TO_STOP = 0.001
GENERATED_A_CLASS = 200
LOSSES = ("generator", "discriminator", "convergence")


class Game:
    """Both networks, their optimisers, and the weight of generated cells in the discriminator's loss."""

    def __init__(self, side: int, classes: int, device: torch.device) -> None:
        with device:
            self.generator, self.discriminator = Generator(side, classes), Discriminator(side, classes)
        for network in (self.generator, self.discriminator):
            network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.generator_optimiser = adam(self.generator.parameters(), LEARNING_RATE, BETAS)
        self.discriminator_optimiser = adam(self.discriminator.parameters(), LEARNING_RATE, BETAS)
        self.weight = torch.zeros((), device=device)

    def step(self, cells: torch.Tensor, labels: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
        """Update both networks on one batch, and give the `LOSSES`."""
        self.generator_optimiser.zero_grad()
        self.discriminator_optimiser.zero_grad()
        fake = self.discriminator.error(self.generator(noise, labels), labels)
        fake.backward()
        self.generator_optimiser.step()
        # The discriminator's loss is real − weight × fake, and the gradient of `fake` is already at hand.
        factor = -self.weight
        for parameter in self.discriminator.parameters():
            assert parameter.grad is not None
            parameter.grad.mul_(factor)
        real = self.discriminator.error(cells, labels)
        real.backward()
        self.discriminator_optimiser.step()
        with torch.no_grad():
            gap = BALANCE * real - fake
            self.weight.add_(gap, alpha=CONTROL_GAIN).clamp_(0, 1)
            return torch.stack([fake, real + factor * fake, real + gap.abs()])


def generate_cells(
    scaled: np.ndarray, classes: np.ndarray, side: int, epochs: int, seed: int, device: torch.device
) -> tuple[np.ndarray, np.ndarray]:
    """Train on cells scaled to 0…1. Gives generated cells (classes × cells × genes) and the `LOSSES` of each epoch."""
    genes = scaled.shape[1]
    images = torch.from_numpy(np.pad(scaled, ((0, 0), (0, side**2 - genes)))).to(device)
    one_hot = torch.eye(int(classes.max()) + 1, device=device)
    with seeded(seed, device), fast_float32(device), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        game = Game(side, len(one_hot), device)
        curves = fit(game, images, one_hot[torch.from_numpy(classes).to(device)], epochs)
        with torch.no_grad():
            noise = torch.randn(len(one_hot), GENERATED_A_CLASS, NOISE, device=device)
            labels = one_hot[:, None].repeat(1, GENERATED_A_CLASS, 1)
            generated = torch.stack([game.generator(*pair) for pair in zip(noise, labels, strict=True)])
    return generated[:, :, :genes].cpu().numpy(), curves


def fit(game: Game, cells: torch.Tensor, labels: torch.Tensor, epochs: int) -> np.ndarray:
    """Train until a best epoch gains little on the best before it, and leave the generator as it was at its best."""
    device = cells.device
    batch = torch.zeros(BATCH, dtype=torch.long, device=device)
    steps = losses_by_step(
        lambda: game.step(cells[batch], labels[batch], torch.randn(BATCH, NOISE, device=device)), device
    )
    curves, lowest, best = [], np.inf, {}
    for _ in range(epochs):
        losses = []
        for chosen in torch.randperm(len(cells))[: len(cells) // BATCH * BATCH].to(device).split(BATCH):
            batch.copy_(chosen)  # In place, because a replayed step reads the same memory every time.
            losses.append(next(steps))
        curves.append(np.mean(losses, axis=0))
        convergence = curves[-1][LOSSES.index("convergence")]
        if convergence < lowest:
            best = deepcopy(game.generator.state_dict())
            if min(lowest - convergence, convergence) < GAIN_TO_STOP:
                break
            lowest = convergence
    game.generator.load_state_dict(best)
    return np.stack(curves)
