from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from cellgauge import matrices
from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import principal_components
from cellgauge.methods.contract import UNLABELLED
from cellgauge.methods.integration import _views, harmony, imaae_robust
from cellgauge.metrics.within_type import batch_mixing, distance_correlation
from cellgauge.models.imaae import schedules

SWITCHES = (
    "revise",
    "discover",
    "scaled_view",
    "unaligned_view",
    "drop_strays",
    "network",
    "recentre",
    "residuals",
    "match",
)


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(imaae_robust, "BRIEF", schedules.Schedule(steps=3, cells_a_step=16, rate=1e-3))


def integrate(problem, context, **settings):
    output = imaae_robust.run(problem, context, **settings)
    return np.vstack(list(output.expression)), output


def neighbour_agreement(points, types):
    distances = cdist(points, points) + np.diag(np.full(len(points), np.inf))
    return (types[distances.argmin(axis=1)] == types).mean()


@pytest.mark.parametrize("labelled", [0.7, 1])
def test_batches_mix_while_types_and_the_structure_within_them_stay(make_problem, context, labelled):
    problem, types, _ = make_problem("log", cells=360, batches=2, labelled=labelled)
    corrected, output = integrate(problem, context)
    after, before = principal_components(corrected), principal_components(problem.matrix)
    assert batch_mixing(before, types, problem.batches) < 0.1
    assert batch_mixing(after, types, problem.batches) > 0.9
    assert distance_correlation(after, before, types, problem.batches) > 0.8
    assert neighbour_agreement(after, types) == 1
    assert output.notes["discovered_cells"] == 0
    assert output.notes["distrusted_labels"] == output.columns["cellgauge_label_distrusted"].sum() == 0


def test_with_no_labels_it_mixes_better_than_its_starting_point(make_problem, context):
    # Shallow, since in deep counts these batches lie too far apart for Harmony to find any common ground.
    problem, types, _ = make_problem("log", cells=360, batches=2, labelled=0, depth=0.2)
    corrected, output = integrate(problem, context)
    after, start = principal_components(corrected), harmony.run(problem, context).embedding
    assert batch_mixing(after, types, problem.batches) > batch_mixing(start, types, problem.batches) + 0.2
    assert distance_correlation(after, principal_components(problem.matrix), types, problem.batches) > 0.8
    assert output.notes["discovered_cells"] == 360


def test_aligning_a_sample_serves_every_cell(make_problem, context, brief, monkeypatch):
    monkeypatch.setattr(_views, "LEAST_OF_A_BATCH", 30)
    problem, _, _ = make_problem("log", cells=900, batches=2, labelled=0, depth=0.2)
    components = principal_components(problem.matrix)
    aligner = _views.choose_guides(components, problem.batches, problem.labels, 300, np.random.default_rng(0))
    whole, sampled = (
        harmony.run(problem, context).embedding - components,
        aligner.align(components, context) - components,
    )
    assert len(aligner.sample) == 300
    assert list(problem.batches[aligner.sample][aligner.guides]) == list(problem.batches)
    assert np.corrcoef(whole.ravel(), sampled.ravel())[0, 1] > 0.8


def test_a_batch_without_labels_is_labelled_through_the_aligned_views_alone(make_problem, context, brief):
    problem, _, _ = make_problem("log", cells=300, batches=2, depth=0.2)
    problem = replace(problem, labels=np.where(problem.batches == 0, problem.labels, UNLABELLED))
    np.testing.assert_array_equal(integrate(problem, context)[0], integrate(problem, context, unaligned_view=False)[0])


@pytest.mark.parametrize(("unlabelled", "used"), [(5, True), (60, False)])
def test_only_a_sizeable_batch_without_labels_costs_the_unaligned_view(make_problem, context, brief, unlabelled, used):
    problem, _, _ = make_problem("log", cells=300, batches=2)
    apart = np.arange(300) < unlabelled
    batches, labels = np.where(apart, 2, problem.batches), np.where(apart, UNLABELLED, problem.labels)
    assert integrate(replace(problem, batches=batches, labels=labels), context)[1].notes["unaligned_view"] == used


def test_wrong_labels_are_reported_and_do_not_move_their_cells(make_problem, context, brief):
    problem, types, _ = make_problem("log", cells=300, batches=2)
    wrong = np.arange(300) % 6 == 0
    names = ["=a", "b\tc", "d"]
    problem = replace(problem, labels=np.where(wrong, (types + 1) % 3, types), label_names=names)
    corrected, output = integrate(problem, context)
    marked, suggested, trust = (
        output.columns[f"cellgauge_label_{part}"] for part in ("distrusted", "suggested", "trust")
    )
    assert output.notes["distrusted_labels"] == wrong.sum()
    assert list(marked) == list(trust <= 0.5) == list(wrong)
    assert list(suggested) == list(np.where(wrong, np.array(names)[types], ""))
    assert neighbour_agreement(corrected, types) == 1
    assert integrate(problem, context, revise=False)[1].notes["distrusted_labels"] == 0


@pytest.mark.parametrize("labelled", [True, False])
def test_a_rare_type_of_one_batch_stays_where_it_was(make_problem, context, brief, labelled):
    problem, types, _ = make_problem("log", cells=600, batches=2, labelled=0.8)
    rare = np.flatnonzero((types == 2) & (problem.batches == 1))[:15]
    cells = np.concatenate([rare, np.flatnonzero(types != 2)])
    problem = replace(
        problem,
        matrix=problem.matrix[cells],
        batches=problem.batches[cells],
        labels=np.where(types == 2, 2 if labelled else UNLABELLED, problem.labels)[cells],
    )
    corrected, output = integrate(problem, context)
    assert neighbour_agreement(corrected, types[cells]) == 1
    np.testing.assert_allclose(corrected[:15].mean(axis=0), problem.matrix[:15].toarray().mean(axis=0), atol=0.15)
    assert output.notes["discovered_cells"] == (0 if labelled else 15)


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_part_can_be_switched_off(make_problem, context, brief, switch):
    problem, _, _ = make_problem("log", batches=3, labelled=0.7)
    values, labels = problem.matrix.toarray(), problem.labels.copy()
    values[0], values[:, 0], labels[1] = 0, 0, 3
    problem = replace(problem, matrix=sparse.csr_matrix(values), labels=labels, label_names=list("abcd"))
    corrected, _ = integrate(problem, context, **{switch: False})
    assert corrected.shape == values.shape
    assert np.isfinite(corrected).all()
    assert corrected.min() >= 0


@pytest.mark.parametrize(("cells", "genes", "labelled"), [(16, 120, 0.7), (40, 8, 0), (40, 120, 0.1)])
def test_tiny_problems_stay_finite(make_problem, context, brief, cells, genes, labelled):
    problem, _, _ = make_problem("log", cells=cells, genes=genes, batches=2, labelled=labelled)
    assert np.isfinite(integrate(problem, context)[0]).all()


def test_the_seed_decides_the_output_and_the_block_size_does_not(make_problem, context, brief, monkeypatch):
    problem, _, _ = make_problem("log", batches=2, labelled=0.7)
    first, again, other = (integrate(problem, replace(context, seed=seed))[0] for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    monkeypatch.setattr(matrices, "BLOCK_ENTRIES", 8 * 120 * 50)
    blocks = list(imaae_robust.run(problem, context).expression)
    assert len(blocks) == 4
    np.testing.assert_allclose(np.vstack(blocks), first, atol=0.02)


@pytest.mark.parametrize("settings", [{"revise": "no"}, {"spread": 1.5}, {"spread": True}, {"cluster_spread": "wide"}])
def test_bad_settings_are_refused(make_problem, context, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        imaae_robust.run(make_problem("log", batches=2)[0], context, **settings)


@pytest.mark.parametrize("shape", [{"batches": 1}, {"batches": 2, "cells": 15}])
def test_one_batch_or_a_handful_of_cells_is_skipped(make_problem, context, shape):
    with pytest.raises(SkipError, match="two or more batches"):
        imaae_robust.run(make_problem("log", **shape)[0], context)
