import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from cellgauge.errors import InputError
from cellgauge.models.scmultigan.calibrated import dropout_rate, fit, posterior_mean
from cellgauge.models.scmultigan.calibration import Calibration

BRIEF = Calibration(steps=5)


@given(st.integers(0, 20), st.floats(0.5, 10), st.floats(0.05, 0.5))
def test_the_posterior_mean_agrees_with_integration(count, mean, dispersion):
    rates = np.linspace(1e-6, 100, 50_000)
    density = stats.gamma.pdf(rates, 1 / dispersion, scale=mean * dispersion) * stats.poisson.pmf(count, rates)
    assert posterior_mean(count, mean, dispersion) == pytest.approx(np.average(rates, weights=density), rel=1e-3)


def test_the_dropout_rate_counts_only_zeros_that_sampling_cannot_explain():
    counts = sparse.csr_matrix([[20.0, 0], [0, 1], [20, 0], [20, 0], [0, 0], [0, 1]])
    assert dropout_rate(counts, np.array([0, 0, 0, 0, 1, 1])) == 0.25


def test_a_cell_does_not_depend_on_the_cells_beside_it(make_problem):
    counts = make_problem()[0].matrix
    model = fit(counts, 3, BRIEF)
    np.testing.assert_allclose(next(model.impute(counts[150:])), next(model.impute(counts))[150:], rtol=1e-4)


def test_blocks_join_up(make_problem, monkeypatch):
    counts = make_problem()[0].matrix
    model = fit(counts, 3, BRIEF)
    (whole,) = model.impute(counts)
    monkeypatch.setattr("cellgauge.matrices.BLOCK_ENTRIES", 50 * counts.shape[1])
    blocks = list(model.impute(counts))
    assert len(blocks) == 4
    np.testing.assert_allclose(np.vstack(blocks), whole, rtol=1e-4)


def test_other_genes_are_refused(make_problem):
    counts = make_problem()[0].matrix
    with pytest.raises(InputError, match="fitted to 120 genes"):
        fit(counts, 3, BRIEF).impute(counts[:, :50])


@pytest.mark.parametrize("max_cells", [2, 100])
@given(st.integers(1, 12), st.integers(1, 6), st.sampled_from([0, 0.05, 1, 1e5]), st.integers(0, 100))
def test_tiny_empty_and_fractional_counts_stay_finite(max_cells, cells, genes, depth, seed):
    counts = np.random.default_rng(seed).poisson(depth, (cells, genes)).astype(np.float32) * 0.7
    estimate = next(fit(counts, 3, Calibration(steps=2, max_cells=max_cells)).impute(counts))
    assert estimate.shape == counts.shape
    assert np.isfinite(estimate).all()
    assert (estimate >= 0).all()
    assert not estimate[counts.sum(axis=1) == 0].any()
    assert not estimate[:, counts.sum(axis=0) == 0].any()
