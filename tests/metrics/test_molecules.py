import numpy as np
import pytest
from scipy import sparse

from cellgauge.errors import SkipError
from cellgauge.metrics.molecules import likelihood_gain, openproblems_mse


@pytest.fixture(scope="module")
def split():
    rng = np.random.default_rng(0)
    rates = rng.gamma(0.7, 60, (200, 80)).astype(np.float32)
    rates[:, 0] = 0
    return rates, *(sparse.csr_matrix(rng.poisson(share * rates).astype(np.float32)) for share in (0.02, 0.1))


def test_the_true_rates_gain_their_divergence_from_the_overall_shares(split):
    rates = split[0][:, 1:]
    ratios = rates / rates.sum(axis=1, keepdims=True) / (rates.sum(axis=0) / rates.sum())
    assert likelihood_gain(*split) == pytest.approx(np.average(np.log(ratios), weights=rates), abs=0.02)


def test_the_truth_beats_the_input_which_beats_zeros_a_constant_and_a_shuffle(split):
    rates, observed, held_out = split
    assert likelihood_gain(*split) > likelihood_gain(observed.toarray(), observed, held_out) > 0.1
    for useless in (np.zeros_like(rates), np.ones_like(rates), rates[::-1]):
        assert likelihood_gain(useless, observed, held_out) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("metric", [likelihood_gain, openproblems_mse])
def test_rescaling_cells_changes_nothing(split, metric):
    rates, *counts = split
    assert metric(rates * np.linspace(0.1, 9, 200)[:, None], *counts) == pytest.approx(metric(*split), rel=1e-4)


def test_openproblems_mse_follows_its_definition_and_prefers_the_truth(split):
    rates, observed, held_out = split
    logs = [np.log1p(1e4 * x[:, 1:] / x.sum(axis=1, keepdims=True)) for x in (rates, held_out.toarray())]
    assert openproblems_mse(*split) == pytest.approx(np.mean((logs[0] - logs[1]) ** 2), rel=1e-5)
    for worse in (observed.toarray(), np.zeros_like(rates), np.ones_like(rates), rates[::-1]):
        assert openproblems_mse(worse, observed, held_out) > openproblems_mse(*split)


@pytest.mark.parametrize("metric", [likelihood_gain, openproblems_mse])
def test_nothing_held_out_is_undefined(split, metric):
    with pytest.raises(SkipError, match="held out"):
        metric(*split[:2], sparse.csr_matrix(split[0].shape))
