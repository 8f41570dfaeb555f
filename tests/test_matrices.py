import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from cellgauge import matrices
from cellgauge.matrices import principal_components, to_log


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    return rng.poisson(rng.gamma(1, size=(300, 3)) @ rng.gamma(0.3, size=(3, 12))).astype(np.float32)


def test_sparse_logarithms_are_the_dense_ones_and_leave_the_counts_alone(counts, monkeypatch):
    monkeypatch.setattr(matrices, "BLOCK_ENTRIES", 100)
    unsorted, factors = sparse.csr_matrix(counts)[:, np.arange(12)[::-1]], np.linspace(0.5, 2, 300, dtype=np.float32)
    logged = to_log(unsorted, factors)
    logged.sort_indices()
    np.testing.assert_array_equal(logged.toarray(), to_log(counts[:, ::-1], factors))
    np.testing.assert_array_equal(unsorted.toarray(), counts[:, ::-1])


@pytest.mark.parametrize("tall", [10, 10_000])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("weights", [None, np.linspace(0.2, 3, 12, dtype=np.float32)])
def test_every_route_gives_scikit_learns_components(counts, monkeypatch, tall, store, weights):
    monkeypatch.setattr(matrices, "TALL_CELLS", tall)
    wanted = PCA(3, svd_solver="full").fit_transform(counts if weights is None else counts * weights)
    np.testing.assert_allclose(principal_components(store(counts), 3, weights), wanted, atol=2e-3)
