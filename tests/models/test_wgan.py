import pytest
import torch

from cellgauge.models.wgan import critic_loss


@pytest.mark.parametrize(("slope", "expected"), [(1, -5), (-1, 5), (3, -15 + 10 * 2**2)])
def test_a_linear_critics_loss_is_its_gap_plus_the_penalty(slope, expected):
    real, fake = torch.tensor([[3.0, 4.0]] * 6), torch.zeros(6, 2)
    loss = critic_loss(lambda samples: samples @ (slope * torch.tensor([0.6, 0.8])), real, fake)
    assert loss.item() == pytest.approx(expected, abs=1e-4)


def test_the_loss_trains_the_critic_and_not_the_generator():
    critic, fake = torch.nn.Linear(2, 1), torch.zeros(6, 2, requires_grad=True)
    critic_loss(critic, torch.ones(6, 2), fake).backward()
    assert critic.weight.grad.any()
    assert fake.grad is None
