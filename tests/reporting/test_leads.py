import numpy as np
import pytest
from scipy.stats import ttest_rel

from cellgauge.reporting.leads import UNTOUCHED, leads_table
from cellgauge.reporting.rankings import POOLED
from cellgauge.reporting.scoreboard import Scoreboard


def drawn(*key):
    return np.random.default_rng(list(repr(key).encode())).uniform()


@pytest.fixture(scope="module")
def leads(make_results):
    run = ["fair_pbmc", "fair_pancreas", "fair_donors", "null_pbmc", "null_brain"]
    results = make_results("fair", value=drawn, run=run, failing=("scanorama",))
    return leads_table(Scoreboard(results)).set_index(["measure", "protocol", "experiment", "rival"]).sort_index()


@pytest.mark.parametrize(
    ("pool", "members"), [(POOLED, ["pbmc", "pancreas", "donors"]), (UNTOUCHED, ["pbmc", "pancreas"])]
)
def test_a_pooled_lead_is_a_paired_t_interval_over_the_datasets(leads, pool, members):
    ours, theirs = (
        np.array(
            [[drawn(f"fair_{name}", method, "hidden", "ari_type", "", seed) for seed in range(5)] for name in members]
        ).mean(axis=1)
        for method in ("imaae-robust", "scanvi")
    )
    row = leads.loc["ari_type", "hidden", pool, "scanvi"]
    interval = row["difference"] - row["margin"], row["difference"] + row["margin"]
    assert interval == pytest.approx(tuple(ttest_rel(ours, theirs).confidence_interval()))
    assert (row["pairs"], row["wins"]) == (len(ours), (ours > theirs).sum())


def test_only_shared_seeds_are_paired_and_a_failed_rival_is_absent(leads):
    assert list(leads.loc["ari_type", "hidden", "fair_pbmc"].loc[["imaae", "scgen"], "pairs"]) == [1, 5]
    assert "scanorama" not in leads.index.get_level_values("rival")


def test_a_pool_is_withheld_if_one_of_its_scores_is_missing(make_results):
    def value(*key):
        return np.nan if key[:2] == ("fair_pbmc", "scgen") else drawn(*key)

    table = leads_table(
        Scoreboard(make_results("fair", value=value, run=["fair_pbmc", "fair_pancreas", "fair_donors"]))
    )
    assert set(table["experiment"][table["rival"] == "scgen"]) == {"fair_pancreas", "fair_donors"}


def test_less_false_signal_is_a_win(leads):
    rows = leads.loc["false_signal", "none", "null_pbmc"]
    assert list(rows["wins"] == 1) == list(rows["difference"] < 0)
