import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cellgauge.models.imaae.pairing import draw_tuples, one_batch_types


@given(cells=st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), max_size=60), graph=st.booleans())
def test_a_tuple_has_one_cell_from_each_batch_that_has_its_type(cells, graph):
    batches, labels = np.array([(0, 0), *cells]).T
    rng = np.random.default_rng(0)
    tuples = draw_tuples(batches, labels, rng, rng.normal(size=(len(labels), 3)) if graph else None)
    drawn = []
    for number in range(tuples.numbers.max() + 1):
        members = tuples.cells[tuples.numbers == number]
        (label,) = set(labels[members])
        assert sorted(batches[members]) == sorted(set(batches[labels == label]))
        drawn.append(label)
    assert -1 not in drawn
    for label in set(labels) - {-1}:
        assert drawn.count(label) == (labels == label).sum() // len(set(batches[labels == label]))


def tuples_by_type(labels, **limit):
    tuples = draw_tuples(np.arange(len(labels)) % 2, labels, np.random.default_rng(0), **limit)
    return list(np.bincount(labels[tuples.cells]) // 2)


def test_a_type_has_at_most_a_thousand_tuples():
    assert tuples_by_type(np.repeat([0, 1], [5000, 40])) == [1000, 20]


def test_an_atlas_lowers_the_cap_at_no_cost_to_rare_types():
    assert tuples_by_type(np.repeat([0, 1, 2], [5000, 900, 40]), most_members=640) == [150, 150, 20]


def test_the_graph_pairs_cells_of_one_subtype_across_a_batch_effect():
    rng = np.random.default_rng(0)
    batches, subtypes = rng.integers(2, size=(2, 400))
    components = rng.normal(size=(400, 5)) + 8 * subtypes[:, None] + 30 * batches[:, None]

    def agreement(given):
        members = subtypes[draw_tuples(batches, np.zeros(400, dtype=int), rng, given).cells].reshape(-1, 2)
        return np.mean(members[:, 0] == members[:, 1])

    assert agreement(components) > 0.95
    assert agreement(None) < 0.65


def test_one_batch_types_come_with_their_batch():
    assert one_batch_types(np.array([0, 1, 1, 1, 2, 2]), np.array([0, 0, 3, 3, 1, -1])) == {3: 1, 1: 2}
