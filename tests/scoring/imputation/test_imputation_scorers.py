from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import pearsonr

from cellgauge import matrices
from cellgauge.errors import InputError, SkipError
from cellgauge.scoring.contract import Protocol
from cellgauge.scoring.imputation import accuracy, bulk, differential, false_signal, molecules, sc3, trajectory

RNG = np.random.default_rng(0)
KINDS = np.arange(90) % 3
TYPES = np.array(["a", "b", "c"])[KINDS]
# Genes 0 to 9 are eight times higher in the first type, 10 to 19 in the second, and 20 to 29 in the third.
PROFILES = RNG.uniform(3, 20, 80) * np.where(np.arange(80) // 10 == np.arange(3)[:, None], 8, 1)
TRUTH = RNG.poisson(PROFILES[KINDS]).astype(np.float32)
OBSERVED = TRUTH * (RNG.random(TRUTH.shape) < 0.6)
SHUFFLED = RNG.permutation(TRUTH)


@pytest.fixture
def imputed(make_evidence):
    def make(output, observed=OBSERVED):
        evidence = make_evidence(observed, TYPES)
        evidence.output.X = output.astype(np.float32)
        evidence.truth.X = sparse.csr_matrix(TRUTH)
        return evidence

    return make


def with_bulk(evidence):
    kinds = np.repeat([2, 1, 0], 3)
    counts = np.random.default_rng(0).negative_binomial(200, 200 / (200 + 100 * PROFILES[kinds])).T.astype(float)
    counts[40] = np.nan
    evidence.truth.varm["bulk"], evidence.truth.uns["bulk_types"] = counts, TYPES[kinds]
    return evidence


@pytest.mark.parametrize("worse", [OBSERVED, 0 * TRUTH, 0 * TRUTH + 5, SHUFFLED, TRUTH / 10, TRUTH * 10])
def test_the_truth_is_most_accurate(judge, imputed, worse):
    best, other = judge(accuracy, imputed(TRUTH)).values, judge(accuracy, imputed(worse)).values
    assert (best["mse"], best["pearson"], best["pearson_masked"]) == pytest.approx((0, 1, 1), abs=1e-6)
    assert other["mse"] > 0.1
    assert not other["pearson"] > 0.9999
    assert not other["pearson_masked"] > 0.9999


def test_accuracy_follows_its_definition_across_blocks(judge, imputed, monkeypatch):
    monkeypatch.setattr(matrices, "BLOCK_ENTRIES", 1000)
    result = judge(accuracy, imputed(SHUFFLED))
    totals = OBSERVED.sum(axis=1, keepdims=True)
    estimate, truth = (np.log1p(counts * np.median(totals) / totals) for counts in (SHUFFLED, TRUTH))
    correlations, lost = pearsonr(estimate, truth, axis=1).statistic, TRUTH > OBSERVED
    np.testing.assert_allclose(result.details["cells"]["pearson"], correlations, atol=1e-5)
    assert result.values["mse b"] == pytest.approx(np.mean((estimate - truth)[KINDS == 1] ** 2), rel=1e-5)
    assert result.values["pearson_masked"] == pytest.approx(pearsonr(estimate[lost], truth[lost]).statistic, rel=1e-4)


def test_changes_are_counted_even_without_true_counts(judge, imputed):
    evidence = imputed(np.where(OBSERVED == 0, 1, OBSERVED * (1 + 1e-6)))
    evidence.truth.X = None
    result = judge(accuracy, evidence)
    assert (result.values["zeros_filled"], result.values["observed_changed"]) == (1, 0)
    assert set(result.reasons) == {"mse", "pearson"}
    raw = judge(accuracy, imputed(OBSERVED))
    assert raw.values["zeros_filled"] == 0
    assert "constant" in raw.reasons["pearson_masked"]
    assert judge(accuracy, imputed(2 * OBSERVED)).values["observed_changed"] == 1


def test_the_true_rates_predict_held_out_molecules_best(judge, imputed):
    def values(output):
        evidence = imputed(output)
        evidence.truth.layers["held_out"] = sparse.csr_matrix(np.random.default_rng(1).poisson(PROFILES[KINDS] / 5))
        return judge(molecules, evidence).values

    true, raw = values(PROFILES[KINDS]), values(OBSERVED)
    assert true["likelihood_gain"] > raw["likelihood_gain"] > 0
    assert true["openproblems_mse"] < raw["openproblems_mse"]


def test_sc3_scores_each_protocol_and_share(judge, imputed):
    evidence = imputed(TRUTH)
    evidence = replace(evidence, protocols=[*evidence.protocols, Protocol("random", np.sort(TYPES), TYPES != "")])
    values = judge(sc3, evidence).values
    assert [values[f"sc3_{name}"] for name in ("ari", "acc", "auc", "fscore")] == [1] * 4
    assert abs(values["sc3_ari random"]) < 0.1

    evidence.truth.obs["rank"] = np.arange(90) / 90
    evidence.output.X[45:] = SHUFFLED[45:]
    result = judge(sc3, evidence, shares=[0.01, 0.5, 1.0])
    assert result.values["sc3_ari 0.5"] == 1 > 0.7 > result.values["sc3_ari 1.0"]
    assert "two types" in result.reasons["sc3_ari 0.01"]
    with pytest.raises(InputError, match="shares"):
        judge(sc3, evidence, shares=[40])


def test_the_truth_is_more_like_bulk_than_dropout_or_a_shuffle(judge, imputed):
    outputs = TRUTH, OBSERVED, SHUFFLED, 0 * TRUTH
    true, raw, shuffled, zeros = (judge(bulk, with_bulk(imputed(output))) for output in outputs)
    for metric in ("pseudobulk_pearson", "pseudobulk_pearson b", "cell_bulk_pearson", "lfc_pearson", "lfc_pearson a-c"):
        assert true.values[metric] > max(0.85, raw.values[metric], shuffled.values[metric])
        assert metric in zeros.reasons
    shapes = {name: table.shape for name, table in true.details.items()}
    assert shapes == {"bulk_cells": (90, 3), "bulk_genes": (3 * 79, 4), "bulk_lfc": (600, 2)}


@pytest.mark.filterwarnings("ignore:The dispersion trend")
def test_differential_finds_the_planted_genes_in_bulk_and_cells(judge, imputed):
    options = {"types": ["a", "b"], "genes": ["gene50", "absent"]}
    true = judge(differential, with_bulk(imputed(TRUTH)), **options)
    assert [true.values[f"de_{name}"] for name in ("called", "bulk_called", "shared", "f1")] == [20, 20, 20, 1]
    assert true.details["de_genes"]["bulk_direction"].tolist() == ["up"] * 10 + ["down"] * 10
    shown = true.details["expression"].groupby("role")["gene"].agg(lambda names: {int(name[4:]) for name in names})
    assert shown["named"] == {50}
    assert shown["up"] < set(range(10))
    assert shown["down"] < set(range(10, 20))
    assert len(true.details["expression"]) == 7 * 60

    eager = judge(differential, with_bulk(imputed(TRUTH * np.where(KINDS == 0, 3, 1)[:, None])), **options).values
    assert eager["de_recall"] > 0.9 > 0.4 > eager["de_precision"]
    assert judge(differential, with_bulk(imputed(SHUFFLED)), **options).values["de_f1"] == 0


def test_pseudotime_follows_the_hour_unless_cells_are_shuffled(judge, make_evidence):
    rng = np.random.default_rng(0)
    hours = np.repeat([72, 0, 12, 24, 36, 48, 60], 30)
    progress = hours + rng.uniform(-6, 6, len(hours))  # A UMAP does not keep the order of islands.
    counts = rng.poisson(1 + 30 * np.exp(-(((progress[:, None] - np.linspace(0, 72, 60)) / 25) ** 2)))
    results = []
    for output in (counts, rng.permutation(counts)):
        evidence = make_evidence(output, hours.astype(str))
        evidence.truth.obs["hour"] = hours
        results.append(judge(trajectory, evidence, genes=["gene3", "absent"]))
    assert min(results[0].values.values()) > 0.95 > 0.3 > max(results[1].values.values())
    shapes = {name: table.shape for name, table in results[0].details.items()}
    assert shapes == {"pseudotime": (210, 5), "principal_graph": (20, 4), "expression": (210, 4)}


@pytest.mark.parametrize("scorer", [molecules, false_signal, bulk, differential, trajectory])
def test_a_scorer_is_skipped_where_its_evidence_is_missing(judge, imputed, scorer):
    with pytest.raises(SkipError):
        judge(scorer, imputed(TRUTH))
