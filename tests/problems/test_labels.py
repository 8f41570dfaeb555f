import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellgauge.problems.labels import labelling


def cells(count=2000, seed=0):
    rng = np.random.default_rng(seed)
    types = rng.choice(["NA", "B", "T", None], count, p=[0.5, 0.3, 0.1, 0.1])
    return pd.DataFrame({"celltype": pd.Categorical(types), "batch": rng.choice(["x", "y"], count)})


def test_hidden_takes_three_tenths_of_each_type_in_each_batch():
    obs = cells()
    labels = labelling(obs, "hidden", 0)
    shares = pd.Series(labels.scored).groupby([obs["celltype"], obs["batch"]], observed=True).mean()
    np.testing.assert_allclose(shares, 0.3, atol=0.01)
    assert set(labels.given[labels.scored]) == {""}


def test_spoiled_hides_15_percent_and_permutes_20():
    obs = cells()
    labels, known = labelling(obs, "spoiled", 0), obs["celltype"].notna().to_numpy()
    assert np.mean(labels.given[known] == "") == pytest.approx(0.15, abs=0.002)
    assert labels.scored[known].mean() == pytest.approx(0.35, abs=0.002)
    permuted = labels.scored & (labels.given != "")
    assert sorted(labels.given[permuted]) == sorted(labels.judged[permuted])
    assert np.mean(labels.given[permuted] != labels.judged[permuted]) > 0.4


def test_random_is_judged_against_what_it_gives():
    obs = cells()
    labels = labelling(obs, "random", 0)
    assert (labels.given == labels.judged).all()
    assert np.mean(labels.given == labelling(obs, "all", 0).given) < 0.6


@given(st.sampled_from(["all", "hidden", "spoiled", "none"]), st.integers(1, 60), st.integers(0, 99))
def test_a_label_is_changed_only_where_it_is_scored(mode, count, seed):
    obs = cells(count, seed)
    labels = labelling(obs, mode, seed)
    assert (labels.judged == obs["celltype"].astype(object).fillna("")).all()
    assert (labels.given == labels.judged)[~labels.scored].all()
    assert not labels.scored[obs["celltype"].isna()].any()


def test_the_draw_follows_the_seed():
    first, again, other = (labelling(cells(), "hidden", seed).scored for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()
