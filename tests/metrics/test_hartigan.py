from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellgauge.metrics.hartigan import best_kmeans


def sum_of_squares(points, clusters):
    return sum(points[clusters == one].var(axis=0).sum() * np.sum(clusters == one) for one in set(clusters))


@given(st.integers(0, 1000), st.integers(2, 5))
def test_no_single_move_improves_the_result(seed, k):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(20, 6))
    (clusters,) = best_kmeans(points, k, 1, 1, rng)
    assert len(set(clusters)) == k
    moved = (np.where(np.arange(20) == cell, other, clusters) for cell, other in product(range(20), range(k)))
    assert min(sum_of_squares(points, one) for one in moved) > sum_of_squares(points, clusters) - 1e-3


def test_every_search_finds_the_optimum_of_a_small_problem():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(10, 4))
    least = min(sum_of_squares(points, np.array(clusters)) for clusters in product(range(2), repeat=10))
    assert [sum_of_squares(points, found) for found in best_kmeans(points, 2, 40, 3, rng)] == pytest.approx([least] * 3)
