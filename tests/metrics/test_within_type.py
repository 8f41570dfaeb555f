import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from cellgauge.errors import SkipError
from cellgauge.metrics.within_type import batch_mixing, distance_correlation, variance_kept

# Sorted by type and batch, the order that fools a neighbour search on ties. The batches are unequal.
TYPES = np.repeat([0, 1], 200)
BATCHES = np.tile(np.repeat([0, 1], [160, 40]), 2)
NOISE = np.random.default_rng(0).normal(size=(400, 5))
CENTRES = 20.0 * np.eye(5)[TYPES] + 1
MIXED = CENTRES + NOISE
SHIFT = np.eye(5)[4] * BATCHES[:, None]


def test_mixing_falls_from_one_to_zero_as_batches_move_apart():
    mixed, near, apart = (batch_mixing(MIXED + gap * SHIFT, TYPES, BATCHES) for gap in (0, 2, 50))
    assert mixed > 0.93
    assert 0.2 < near < 0.8
    assert apart == 0


def test_mixing_barely_depends_on_the_number_of_cells():
    points = MIXED + 2 * SHIFT
    third = batch_mixing(points[::3], TYPES[::3], BATCHES[::3])
    assert third == pytest.approx(batch_mixing(points, TYPES, BATCHES), abs=0.08)


def test_identical_points_mix_only_if_the_batches_share_them():
    rounding = 1e-6 * SHIFT
    assert batch_mixing(CENTRES + rounding, TYPES, BATCHES) == pytest.approx(1)
    assert batch_mixing(CENTRES + SHIFT, TYPES, BATCHES) == 0


@given(st.integers(0, 1000))
def test_mixing_ignores_the_order_of_tied_cells(seed):
    coarse = np.round((MIXED + SHIFT) / 2)
    order = np.random.default_rng(seed).permutation(400)
    expected = batch_mixing(coarse, TYPES, BATCHES)
    assert batch_mixing(coarse[order], TYPES[order], BATCHES[order]) == pytest.approx(expected)


def test_distance_correlation_is_spearman_within_a_group():
    after, group = NOISE[:50] + NOISE[50:100], np.zeros(50)
    expected = spearmanr(pdist(after), pdist(NOISE[:50])).statistic
    assert distance_correlation(after, NOISE[:50], group, group) == pytest.approx(expected)


def test_removing_a_shift_keeps_distances_but_shuffling_and_collapsing_do_not():
    before = MIXED + 5 * SHIFT
    assert distance_correlation(3 * MIXED, before, TYPES, BATCHES) == pytest.approx(1)
    assert abs(distance_correlation(CENTRES + NOISE[::-1], before, TYPES, BATCHES)) < 0.1
    assert distance_correlation(CENTRES + 1e-7 * NOISE, before, TYPES, BATCHES) == 0


@given(st.floats(0.05, 0.95), st.floats(0.01, 100))
def test_shrinking_lowers_the_variance_kept_and_rescaling_does_not(shrink, scale):
    assert variance_kept(scale * MIXED, MIXED, TYPES, BATCHES) == pytest.approx(1)
    assert shrink**2 * 0.99 < variance_kept(scale * (CENTRES + shrink * NOISE), MIXED, TYPES, BATCHES) < shrink


@pytest.mark.parametrize("collapsed", [CENTRES, np.ones((400, 5)), np.zeros((400, 5))])
def test_a_collapsed_embedding_keeps_no_variance(collapsed):
    assert variance_kept(collapsed, MIXED, TYPES, BATCHES) == 0


def test_what_cannot_be_measured_says_why():
    with pytest.raises(SkipError, match="another"):
        batch_mixing(MIXED, TYPES, TYPES)
    with pytest.raises(SkipError, match="distinct"):
        distance_correlation(MIXED, CENTRES, TYPES, BATCHES)
    with pytest.raises(SkipError, match="did not vary"):
        variance_kept(MIXED, CENTRES, TYPES, BATCHES)
