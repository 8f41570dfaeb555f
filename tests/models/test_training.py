import numpy as np
import pytest
import torch

from cellgauge.models.training import choose_precision, mixed_precision, repeat, seeded

CPU = torch.device("cpu")


def test_seeding_repeats_and_leaves_the_callers_generator_alone():
    before, draws = torch.get_rng_state(), []
    for seed in (1, 1, 2):
        with seeded(seed, CPU):
            draws.append(torch.rand(1).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("precision", ["auto", "bfloat16", "float32"])
def test_products_are_taken_in_the_chosen_precision(precision):
    with mixed_precision(precision, CPU):
        product = torch.ones(2, 2) @ torch.ones(2, 2)
    assert product.dtype == getattr(torch, choose_precision(precision, CPU))


def test_repeat_keeps_each_steps_losses_even_from_a_reused_tensor():
    losses = torch.zeros(2)
    np.testing.assert_array_equal(repeat(lambda: losses.add_(1), 3, CPU), [[1, 1], [2, 2], [3, 3]])


def test_a_loss_that_is_not_finite_stops_the_training():
    with pytest.raises(FloatingPointError, match="step 100 of 500"):
        repeat(lambda: torch.tensor([np.nan]), 500, CPU)
