import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from cellgauge.errors import SkipError
from cellgauge.metrics import differential


@given(st.integers(0, 1000), st.integers(5, 30))
def test_p_values_match_scipy_on_tied_counts(seed, cells):
    rng = np.random.default_rng(seed)
    first, second = rng.poisson(1, (cells, 8)), rng.poisson(2, (12, 8))
    expected = mannwhitneyu(first, second, method="asymptotic", use_continuity=False).pvalue
    np.testing.assert_allclose(differential.rank_p_values(first, second), expected)


def test_a_call_needs_both_significance_and_a_twofold_change():
    rng = np.random.default_rng(0)
    first, second = rng.poisson([40, 10, 15, 10, 0], (80, 5)), rng.poisson([10, 40, 10, 10, 0], (80, 5))
    assert differential.cell_directions(np.log1p(first), np.log1p(second)).tolist() == [1, -1, 0, 0, 0]
    assert differential.directions(np.array([0.2, np.nan]), np.array([5, np.nan])).tolist() == [0, 0]


def test_agreement_counts_only_calls_in_the_same_direction():
    calls, standard = np.array([1, 1, -1, -1, -1, 0]), np.array([1, -1, -1, 0, 0, 1])
    assert differential.shared_calls(calls, standard) == 2
    assert differential.precision(calls, standard) == 2 / 5
    assert differential.recall(calls, standard) == 2 / 4
    assert differential.f1(calls, standard) == pytest.approx(4 / 9)
    assert differential.down_up_ratio(calls) == 3 / 2


def test_calling_nothing_has_no_precision_and_an_f1_of_zero():
    nothing, standard = np.zeros(3, dtype=int), np.array([1, 0, -1])
    assert differential.f1(nothing, standard) == 0
    with pytest.raises(SkipError):
        differential.precision(nothing, standard)
