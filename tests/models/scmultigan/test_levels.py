import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import power_divergence

from cellgauge.models.scmultigan.levels import _deviance, cluster_sums, fit_levels

LABELS = np.repeat(np.arange(3), 300)
CENTRES = np.array([[0.0], [1.0], [5.0]])


def levels_of(rates, evidence=5.0, dispersion=1e-6):
    rng = np.random.default_rng(0)
    depths = rng.lognormal(0, 0.3, len(LABELS))
    means = np.asarray(rates, dtype=float)[LABELS] * depths[:, None]
    counts = rng.poisson(rng.gamma(1 / dispersion, means * dispersion))
    return fit_levels(sparse.csr_matrix(counts), depths, LABELS, CENTRES, evidence)


def test_clusters_share_a_level_only_where_their_rates_are_equal():
    rates = [[2, 2, 2, 1], [2, 2, 6, 3], [2, 6, 2, 9]]
    means = levels_of(rates).means
    assert [len(set(gene)) for gene in means.T] == [1, 2, 2, 3]
    np.testing.assert_allclose(means, rates, rtol=0.1)


def test_an_uncertain_cluster_joins_the_nearest():
    means = levels_of([[4.0], [4.6], [5.3]]).means[:, 0]
    assert means[0] == means[1] != means[2]


def test_nothing_is_shared_when_no_evidence_is_asked_for():
    assert len(set(levels_of([[2], [2], [2]], evidence=0).means[:, 0])) == 3


def test_the_dispersion_of_negative_binomial_counts_is_recovered():
    assert abs(levels_of(np.full((3, 20), 5), dispersion=0.5).dispersions.mean() - 0.5) < 0.05


@given(st.integers(0, 500), st.integers(1, 500), st.floats(1, 50), st.floats(1, 50))
def test_without_dispersion_the_deviance_is_the_g_statistic(x, y, s, t):
    expected = (x + y) * np.array([s, t]) / (s + t)
    oracle = power_divergence([x, y], expected, lambda_="log-likelihood").statistic
    np.testing.assert_allclose(_deviance(np.array([x, s, s]), np.array([y, t, t]), 0), oracle, atol=1e-8)


@given(st.integers(0, 1000))
def test_the_sums_give_the_same_excess_as_the_entries(seed):
    rng = np.random.default_rng(seed)
    counts, depths, labels = rng.poisson(2, (12, 4)), rng.uniform(0.5, 2, 12), np.arange(12) % 2
    sums = cluster_sums(sparse.csr_matrix(counts), depths, labels, 2)
    means = sums.means()[labels] * depths[:, None]
    excess, unit = sums.excess(sums.means())
    direct = ((counts - means) ** 2 - counts)[labels == 1].sum(axis=0) / (means**2)[labels == 1].sum(axis=0)
    np.testing.assert_allclose(excess[1] / unit[1], direct, atol=1e-9)
