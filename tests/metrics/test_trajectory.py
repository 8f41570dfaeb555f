import numpy as np
import pytest

from cellgauge.errors import SkipError
from cellgauge.metrics.trajectory import Tree, principal_tree, pseudotime


def test_pseudotime_is_the_distance_along_the_tree_from_the_earliest_cells():
    tree = Tree(np.array([[0.0, 0], [2, 0], [2, 3], [4, 0]]), np.array([[0, 1], [1, 2], [1, 3]]))
    points = np.array([[-1, 0], [1, 0.2], [2.1, 2], [3.5, -0.1]])
    np.testing.assert_allclose(pseudotime(points, tree, np.arange(4) == 0), [0, 1, 4, 3.5])
    np.testing.assert_allclose(pseudotime(points, tree, np.arange(4) == 3), [4, 3, 4, 0.5])


@pytest.mark.parametrize("scale", [0.01, 100])
def test_the_tree_follows_a_horseshoe_at_any_scale(scale):
    angles = np.linspace(0, 1.5 * np.pi, 300)
    points = scale * (np.c_[np.cos(angles), np.sin(angles)] + np.random.default_rng(0).normal(0, 0.05, (300, 2)))
    assert np.corrcoef(pseudotime(points, principal_tree(points), angles < 0.1), angles)[0, 1] > 0.99


def test_identical_cells_have_no_tree():
    with pytest.raises(SkipError, match="all the same"):
        principal_tree(np.ones((50, 3)))
