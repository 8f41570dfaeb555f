import numpy as np
import pytest

from cellgauge.errors import SkipError
from cellgauge.metrics.condition import condition_kept, design

CELLS = np.arange(2400)
TYPES, BATCHES = CELLS % 3, CELLS // 400
CROSSED, NESTED = CELLS // 3 % 2, BATCHES // 3
NOISE = np.random.default_rng(0).normal(size=(2400, 10))
BATCH_EFFECT = np.random.default_rng(1).normal(0, 0.3, (6, 10))[BATCHES]


def cells(conditions, shift):
    return NOISE + 9 * np.eye(10)[TYPES] + shift * np.eye(10)[9] * conditions[:, None]


def test_designs():
    assert [design(BATCHES, c) for c in (CROSSED, NESTED, BATCHES)] == ["crossed", "nested", "confounded"]
    assert design(BATCHES, np.where(CELLS == 0, 5, BATCHES)) == "confounded"  # One stray cell is no comparison.


@pytest.mark.parametrize("shift", [4, 2, 0])
def test_the_score_is_the_ratio_of_the_distances(shift):
    before = cells(CROSSED, 4) + 10 * BATCH_EFFECT
    assert condition_kept(cells(CROSSED, shift), before, TYPES, BATCHES, CROSSED) == pytest.approx(shift / 4, abs=0.04)


def test_shrinking_a_type_shrinks_its_condition():
    before, centres = cells(CROSSED, 4), 9 * np.eye(10)[TYPES]
    shrunk = centres + 0.15 * (before - centres)
    assert condition_kept(shrunk, before, TYPES, BATCHES, CROSSED) == pytest.approx(0.15)


def test_centring_each_batch_erases_a_nested_condition_and_removing_its_effect_does_not():
    before = cells(NESTED, 6) + BATCH_EFFECT
    centred = before - np.stack([before[batch == BATCHES].mean(axis=0) for batch in range(6)])[BATCHES]
    assert condition_kept(centred, before, TYPES, BATCHES, NESTED) < 0.01
    assert condition_kept(cells(NESTED, 6), before, TYPES, BATCHES, NESTED) == pytest.approx(1, abs=0.15)


def test_collapsed_types_keep_nothing():
    assert condition_kept(np.eye(3)[TYPES] / 3, cells(CROSSED, 4), TYPES, BATCHES, CROSSED) < 1e-6


@pytest.mark.parametrize(
    ("conditions", "reason"),
    [
        (BATCHES, "cannot be told apart"),
        (NESTED, "the batches of one"),
        (CROSSED, "the cells of one"),
        (CELLS * 0, "same"),
    ],
)
def test_a_batch_effect_is_not_taken_for_a_condition(conditions, reason):
    before = cells(CROSSED, 0) + 5 * BATCH_EFFECT
    with pytest.raises(SkipError, match=reason):
        condition_kept(before, before, TYPES, BATCHES, conditions)
