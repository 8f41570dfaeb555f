from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import to_log
from cellgauge.scoring.contract import Protocol
from cellgauge.scoring.integration import markers, paper, removed_type, scib, separation, within_type

KINDS = np.repeat([0, 1, 2], 80)
TYPES = np.array(["a", "b", "c"])[KINDS]
BATCHES = np.tile(np.repeat(["x", "y"], 40), 3)
NOISE = np.random.default_rng(0).normal(size=(240, 8))
MIXED = 12 * np.eye(8)[KINDS] + NOISE
APART = MIXED + 40 * np.eye(8)[7] * (BATCHES == "y")[:, None]
HIDDEN = np.arange(240) % 3 == 0


@pytest.fixture
def embedded(make_evidence):
    def make(points, types=TYPES, batches=BATCHES, protocols=()):
        # Genes 0 and 1 mark the first type, 2 and 3 the second, 4 and 5 the third.
        rates = 2 + 20 * (np.arange(12) // 2 == KINDS[:, None])
        evidence = make_evidence(np.random.default_rng(0).poisson(rates), types, batches)
        evidence.output.X = to_log(evidence.output.X, evidence.problem.obs["size_factor"].to_numpy())
        evidence.problem.obsm["X_pca"] = APART.astype(np.float32)
        evidence.output.obsm["X_integrated"] = points.astype(np.float32)
        return replace(evidence, protocols=[*evidence.protocols, *protocols])

    return make


def test_the_papers_scores_prefer_mixed_batches_and_distinct_types(judge, embedded):
    mixed, apart, noise = (judge(paper, embedded(points)).values for points in (MIXED, APART, NOISE))
    assert len(mixed) == 11
    for name in ("asw", "ari", "nmi"):
        assert mixed[f"{name}_batch"] < 0.05 < 0.5 < apart[f"{name}_batch"]
        assert mixed[f"{name}_type"] > 0.7 > 0.05 > noise[f"{name}_type"]
        assert mixed[f"{name}_f1"] > max(apart[f"{name}_f1"], noise[f"{name}_f1"]) + 0.3


def test_types_missing_from_a_batch_count_only_among_all_types(judge, embedded):
    points = np.where((KINDS == 2)[:, None], MIXED[np.arange(240) % 80], MIXED)
    values = judge(paper, embedded(points, batches=np.where(KINDS == 2, "x", BATCHES))).values
    assert values["ari_type"] == values["nmi_type"] == 1
    assert max(values["ari_all_types"], values["nmi_all_types"]) < 0.7


def test_one_shared_type_leaves_only_the_scores_on_all_types(judge, embedded):
    result = judge(paper, embedded(MIXED, batches=np.where(KINDS > 0, "x", BATCHES)))
    assert list(result.reasons.values()) == ["fewer than two cell types are present in every batch"] * 9
    assert result.values["ari_all_types"] == 1


def test_one_batch_and_unlabelled_cells_still_give_type_scores(judge, embedded):
    result = judge(paper, embedded(MIXED, types=np.where(HIDDEN, "", TYPES), batches="x"))
    assert set(result.reasons) == {f"{name}_{part}" for name in ("asw", "ari", "nmi") for part in ("batch", "f1")}
    assert result.values["ari_type"] == 1


def test_copying_the_given_labels_shows_on_hidden_cells_and_under_random_labels(judge, embedded):
    permuted = np.random.default_rng(0).permutation(KINDS)
    protocols = [Protocol("hidden", TYPES, HIDDEN), Protocol("random", TYPES[80 * permuted], np.ones(240, dtype=bool))]
    seen_only = judge(paper, embedded(np.eye(3)[np.where(HIDDEN, permuted, KINDS)], protocols=protocols)).values
    assert seen_only["ari_type"] > 0.3 > 0.05 > seen_only["ari_type hidden"]
    assert seen_only["asw_type hidden"] < 0.05
    assert judge(paper, embedded(np.eye(3)[permuted], protocols=protocols)).values["ari_type random"] == 1
    assert judge(paper, embedded(MIXED, protocols=protocols)).values["ari_type random"] < 0.05


def test_within_type_scores_each_protocols_cells_and_not_random(judge, embedded):
    protocols = [
        Protocol("all", TYPES, TYPES != ""),
        Protocol("hidden", TYPES, HIDDEN),
        Protocol("random", TYPES, HIDDEN),
    ]
    values = judge(within_type, embedded(MIXED - NOISE * HIDDEN[:, None], protocols=protocols)).values
    assert len(values) == 9
    assert values["distance_correlation hidden"] == values["variance_kept hidden"] == 0
    assert values["distance_correlation all"] == values["distance_correlation"] > 0.3
    assert values["batch_mixing"] > 0.9
    assert judge(within_type, embedded(APART)).values == pytest.approx(
        {"batch_mixing": 0, "distance_correlation": 1, "variance_kept": 1}
    )


def test_scib_prefers_mixed_batches_and_distinct_types(judge, embedded):
    pytest.importorskip("scib_metrics")
    mixed, apart, noise = (judge(scib, embedded(points)).values for points in (MIXED, APART, NOISE))
    for name in ("batch", "bras", "ilisi", "graph_connectivity", "pcr", "total"):
        assert mixed[f"scib_{name}"] > apart[f"scib_{name}"] + 0.1
    for name in ("biology", "isolated_labels", "nmi", "ari", "silhouette", "clisi", "total"):
        assert mixed[f"scib_{name}"] > noise[f"scib_{name}"] + 0.1
    assert len(judge(scib, embedded(MIXED, batches="x")).reasons) == len(mixed)


def test_scib_names_the_extra_when_it_is_missing(judge, embedded, monkeypatch):
    monkeypatch.setattr(scib, "find_spec", lambda name: None)
    with pytest.raises(SkipError, match="comparators"):
        judge(scib, embedded(MIXED))


@pytest.mark.parametrize("merged", [NOISE, np.zeros((240, 8))])
def test_merged_types_are_separated_at_chance_even_when_one_is_rare(judge, embedded, merged):
    types = np.where((KINDS == 1) & ~HIDDEN, "", TYPES)
    kept = judge(separation, embedded(MIXED, types), types=["a", "b"]).values
    assert kept["separation_accuracy"] == 1
    assert kept["separation_asw"] > 0.7
    lost = judge(separation, embedded(merged, types), types=["a", "b"]).values
    assert lost == pytest.approx({"separation_accuracy": 0.5, "separation_asw": 0}, abs=0.12)


@pytest.mark.parametrize("types", [[], ["a"], ["a", "a"], ["a", "typo"]])
def test_separation_needs_two_known_types(judge, embedded, types):
    with pytest.raises(InputError, match="two different cell types"):
        judge(separation, embedded(MIXED), types=types)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_markers_are_the_planted_genes(judge, embedded, form):
    evidence = embedded(MIXED)
    evidence.output.X = form(np.where(np.arange(12) == 11, -1, evidence.output.X))
    result = judge(markers, evidence, top=2)
    found = result.details["markers"].groupby("celltype")["gene"].agg(set).to_dict()
    assert found == {"a": {"gene0", "gene1"}, "b": {"gene2", "gene3"}, "c": {"gene4", "gene5"}}
    levels = result.details["marker_expression"].set_index(["gene", "celltype"])
    assert levels.shape == (18, 2)
    assert levels.loc["gene2", "mean"].idxmax() == levels.loc["gene2", "share_expressing"].idxmax() == "b"
    assert result.values["negative_share"] == pytest.approx(1 / 12)


@pytest.mark.parametrize("scorer", [markers, removed_type])
def test_an_embedding_alone_is_skipped(judge, embedded, scorer):
    evidence = embedded(MIXED)
    evidence.output.X = None
    with pytest.raises(SkipError, match="no expression"):
        judge(scorer, evidence)


@pytest.mark.parametrize(("moved", "expected"), [(0, 1), (0.75, 0.25), (-1, 2)])
def test_removed_type_measures_the_way_left_to_the_removed_cells(judge, embedded, moved, expected):
    evidence = embedded(MIXED)
    real = sparse.csr_matrix(evidence.output.X[:160] + 1)
    evidence.truth.uns["removed"] = {"log": real, "celltype": TYPES[:160], "batch": np.full(160, "z")}
    evidence.output.X += moved
    result = judge(removed_type, evidence, celltype="a", batch="z")
    assert result.values["removed_type_distance"] == pytest.approx(expected, abs=1e-4)
    layout = result.details["removed_type"]
    assert layout.query("celltype == 'a'")["source"].value_counts().to_dict() == {"corrected": 80, "removed": 80}
    assert np.isfinite(layout[["x", "y"]]).all(axis=None)
    with pytest.raises(InputError, match="removes no cells of type 'a' from batch 'x'"):
        judge(removed_type, evidence, celltype="a", batch="x")
