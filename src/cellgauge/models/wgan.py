"""The Wasserstein critic's loss with a gradient penalty (Gulrajani et al. 2017), as both papers use it."""

from collections.abc import Callable

import torch

PENALTY_WEIGHT = 10.0


def critic_loss(critic: Callable[[torch.Tensor], torch.Tensor], real: torch.Tensor, fake: torch.Tensor) -> torch.Tensor:
    """Lowest for a critic that scores `real` above `fake`, with slope 1 between them. Rows are samples."""
    real, fake = real.detach().float(), fake.detach().float()
    between = torch.lerp(real, fake, torch.rand(len(real), 1, device=real.device)).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    penalty = (slope.norm(dim=1) - 1).square().mean()
    return critic(fake).float().mean() - critic(real).float().mean() + PENALTY_WEIGHT * penalty
