import csv
import io
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellgauge.reporting.results import read_table
from cellgauge.reporting.scoreboard import Scoreboard
from cellgauge.reporting.tables.build import build_table, write_tables
from cellgauge.reporting.tables.catalog import FORMATS, NINE_COLUMNS, PRINTED, TABLES, planned_tables
from cellgauge.reporting.tables.writer import Table, as_latex, as_markdown, as_tsv

AWKWARD = st.text(alphabet='ab =+-@|&<>\\{}$%#_^~*[]"\t\n\r`', max_size=12)


@pytest.fixture(scope="module")
def board(subsets_results):
    return Scoreboard(subsets_results)


def test_a_table_is_planned_when_an_experiment_stands_for_one_of_its_own(make_results, board):
    assert planned_tables(board.experiments) == list(TABLES)
    demo = make_results(run=["demo_pancreas", "demo_cidr"]).provenance["experiments"]
    assert planned_tables(demo) == ["imaae_table1", "scmultigan_table_fig05", "fair_integration", "fair_imputation"]


def test_table_1_has_our_means_beside_the_printed_values(board, subsets_results):
    rows = build_table(board, "imaae_table1").rows.set_index(["experiment", "method", "source"])
    stored = subsets_results.scores.query("experiment == 'pbmc' and method == 'imaae' and protocol == 'all'")
    expected = stored.groupby("metric")["value"].agg(["mean", "std"])
    ours, printed = rows.loc["pbmc", "imaae", "measured"], rows.loc["pbmc", "imaae", "published"]
    for metric in NINE_COLUMNS:
        assert (ours[metric], ours[f"{metric}_sd"]) == pytest.approx(tuple(expected.loc[metric]))
    assert "stand-in" in ours["data"]
    assert (printed["ari_type"], printed["data"]) == (0.8172, "the paper's data")
    assert rows.loc[("pbmc", "label-mean", "measured"), "note"] == "control"
    failed = rows.loc["pbmc", "scanorama", "measured"]
    assert failed["note"].startswith("failed: ValueError")
    assert failed[list(NINE_COLUMNS)].isna().all()


@pytest.mark.parametrize("name", ["imaae_table1", "imaae_table2"])
def test_the_printed_f1_scores_follow_from_their_neighbours(name):
    printed = read_table(PRINTED / f"{name}.tsv")
    for score in ("asw", "ari", "nmi"):
        mixed, kept = 1 - printed[f"{score}_batch"], printed[f"{score}_type"]
        assert printed[f"{score}_f1"].tolist() == pytest.approx((2 * mixed * kept / (mixed + kept)).tolist(), abs=2e-4)


def test_figure_8_has_shares_and_times_with_labels_and_without(board):
    rows = build_table(board, "scmultigan_table_fig08").rows.query("method == 'deepimpute'")
    shares = rows.query("experiment == 'part_trained'").dropna(subset="sc3_ari")
    assert set(shares["group"]) == {"0.4", "0.6", "0.8", "1.0"}
    assert set(shares["protocol"]) == {"all", "none"}
    assert set(rows.query("experiment == 'imputation_time'")["seconds"]) == {len("deepimpute")}


def test_tables_are_written_even_if_every_run_failed(make_results, tmp_path):
    results = make_results(failing=set(make_results().provenance["methods"]))
    names = planned_tables(results.provenance["experiments"])
    paths = [tmp_path / f"{name}.{suffix}" for name in names for suffix in FORMATS]
    write_tables(results, paths)
    assert all("failed: ValueError" in path.read_text() for path in paths)


@given(AWKWARD)
def test_text_stays_text_in_every_format(text):
    table = Table("title", pd.DataFrame({"group": [text], "mse": [-0.5], "mse_sd": [0.25]}))
    _, row = csv.reader(io.StringIO(as_tsv(table)), delimiter="\t")
    assert row[1:] == ["-0.5", "0.25"]
    assert not row[0].startswith(tuple("=+-@ "))
    assert row[0].removeprefix("'") == " ".join(text.split())

    markdown = re.sub(r"\\.", "", as_markdown(table).splitlines()[4])
    assert re.fullmatch(r"\| [ab =+\-@{}%#^\"]* \| -0.500 ± 0.250 \|", markdown)

    cell = as_latex(table).splitlines()[7].removesuffix(r" & -0.500 $\pm$ 0.250 \\")
    assert re.fullmatch(r"([ab =+\-@\"`]|\\[&%$#_{}]|\\text[a-z]+\{\}|\{[][*]\})*", cell)
