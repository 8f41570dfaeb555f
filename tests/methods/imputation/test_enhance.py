import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellgauge.methods.imputation import enhance


@given(st.lists(st.floats(0.01, 1e4), min_size=1, max_size=20))
def test_the_transform_is_undone(values):
    counts = np.array([[0, *values]])
    np.testing.assert_allclose(enhance.unstabilise(enhance.stabilise(counts, counts.sum())), counts, atol=1e-8)


@pytest.mark.parametrize(("depth", "neighbours"), [(2, 3), (600, 2)])
def test_three_types_give_two_components_and_depth_sets_the_neighbours(depth, neighbours, make_problem, context):
    assert enhance.run(make_problem(depth=depth)[0], context).notes == {"neighbours": neighbours, "components": 2}
