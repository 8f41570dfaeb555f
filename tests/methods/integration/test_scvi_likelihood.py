import pytest
import torch

from cellgauge.methods.integration._scvi_likelihood import log_likelihood


@pytest.mark.parametrize("depth", [0, 0.1, 50])
def test_values_and_gradients_are_the_packages(depth):
    package = pytest.importorskip("scvi.distributions._negative_binomial")
    generator = torch.Generator().manual_seed(0)
    mu, theta = (
        torch.rand(shape, generator=generator, dtype=torch.float64).requires_grad_() for shape in ((9, 30), 30)
    )
    counts = torch.poisson(depth * mu.detach(), generator) * 0.7
    results = []
    for function in (log_likelihood, package.log_nb_positive):
        values = function(counts, mu=mu, theta=theta.expand_as(mu), eps=1e-8)
        results.append((values, *torch.autograd.grad(values.square().sum(), (mu, theta))))
    torch.testing.assert_close(*results)
