import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr

from cellgauge.errors import SkipError
from cellgauge.metrics.correlation import RunningPearson, mean_correlation, pearson, row_pearson


@given(st.integers(0, 1000), st.integers(3, 40))
def test_rows_and_blocks_match_scipy(seed, length):
    first, second = np.random.default_rng(seed).normal(2, 1, (2, 4, length))
    np.testing.assert_allclose(row_pearson(first, second), pearsonr(first, second, axis=1).statistic, atol=1e-12)
    running = RunningPearson()
    for rows in zip(first, second, strict=True):
        running.add(*rows)
    assert running.value() == pytest.approx(pearsonr(first.ravel(), second.ravel()).statistic)


def test_blanking_a_row_cannot_raise_the_mean_but_a_constant_reference_is_left_out():
    reference = np.array([[1.0, 2, 3], [1, 2, 3], [5, 5, 5]])
    assert mean_correlation(row_pearson(np.array([[1.0, 2, 3], [0.1, 0.1, 0.1], [1, 2, 3]]), reference)) == (
        pytest.approx(0.5)
    )


@pytest.mark.parametrize("level", [0, 0.1, 7.3])
def test_a_constant_estimate_has_no_correlation(level):
    constant, reference = np.full(1000, level, dtype=np.float32), np.arange(1000.0)
    with pytest.raises(SkipError, match="constant"):
        pearson(constant, reference)
    with pytest.raises(SkipError, match="constant"):
        mean_correlation(row_pearson(constant[None], reference))
