import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from cellgauge.matrices import principal_components
from cellgauge.methods.contract import UNLABELLED
from cellgauge.methods.integration import _communities, _trust
from cellgauge.methods.integration._residuals import component_loadings, matched_residuals
from cellgauge.methods.integration._restore import balanced_centres, well_represented


def blobs(sizes):
    rng, types = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    return (np.eye(10)[types] + rng.normal(0, 0.1, (len(types), 10))).astype(np.float32), types, rng


@pytest.mark.parametrize("teachers", [1000, 40])
def test_labels_are_repaired_whether_or_not_their_cells_teach(monkeypatch, teachers):
    monkeypatch.setattr(_trust, "MOST_TEACHERS_A_TYPE", teachers)
    points, types, rng = blobs([200, 150, 10, 2])
    labels = types.copy()
    labels[:350:5], labels[1:350:5] = 1 - types[:350:5], UNLABELLED
    verdict = _trust.judge_labels(points, labels, rng)
    np.testing.assert_array_equal(verdict.labels, types)
    np.testing.assert_array_equal(np.flatnonzero(verdict.distrusted), np.arange(0, 350, 5))


def test_shuffled_labels_are_all_set_aside():
    points, types, rng = blobs([200, 150, 50])
    verdict = _trust.judge_labels(points, rng.permutation(types), rng)
    assert (verdict.labels == UNLABELLED).all()
    assert verdict.distrusted.all()


def test_communities_reach_cells_outside_the_sample(monkeypatch):
    monkeypatch.setattr(_communities, "MOST_LANDMARKS", 120)
    points, types, rng = blobs([200, 200, 200])
    assert adjusted_rand_score(types, _communities.find_communities(points, rng)) == 1


@pytest.mark.parametrize(("landmarks", "rare"), [(5000, 15), (400, 40)])
def test_a_gap_in_the_labels_is_told_from_labels_missing_at_random(monkeypatch, landmarks, rare):
    monkeypatch.setattr(_communities, "MOST_LANDMARKS", landmarks)
    points, types, rng = blobs([400, 400, rare])
    labels = np.where((types == 2) | (rng.random(len(types)) < 0.3), UNLABELLED, types)
    np.testing.assert_array_equal(_communities.in_label_gaps(points, np.zeros_like(types), labels, rng), types == 2)


@given(st.integers(0, 1000))
def test_matching_scales_all_distances_within_a_group_and_batch_alike(seed):
    rng = np.random.default_rng(seed)
    groups, batches = np.arange(200) % 2, rng.integers(2, size=200)
    points = ((rng.normal(size=(200, 5)) + 3) * (1 + batches[:, None])).astype(np.float32)
    residuals = matched_residuals(points, groups, batches, match=True)
    first, second = ((groups == 0) & (batches == batch) for batch in range(2))
    ratios = pdist(residuals[first]) / pdist(points[first])
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-3)
    assert np.abs(residuals[first].mean(axis=0) - residuals[second].mean(axis=0)).max() < 0.3
    assert residuals[first].std() == pytest.approx(residuals[second].std(), rel=0.2)


def test_the_loadings_are_the_principal_axes():
    matrix = np.random.default_rng(0).normal(5, np.arange(1, 9), (300, 8)).astype(np.float32)
    loadings = component_loadings(matrix, principal_components(matrix, 4))
    np.testing.assert_allclose(np.abs(loadings @ PCA(4).fit(matrix).components_.T), np.eye(4), atol=1e-3)


def test_strays_are_left_out_of_a_centre_and_batches_weigh_equally():
    groups, batches = np.array([0] * 30 + [1] * 11 + [2]), np.array([0] * 20 + [1] * 10 + [0] * 10 + [1, 1])
    kept = well_represented(groups, batches)
    np.testing.assert_array_equal(np.flatnonzero(~kept), [40])
    centres = balanced_centres(batches[:, None].astype(np.float32), np.where(kept, groups, UNLABELLED), batches)
    np.testing.assert_allclose(centres.ravel(), [0.5, 0, 1])
