import numpy as np
import pytest

from cellgauge.errors import SkipError
from cellgauge.scoring.integration import condition, unlabelled

BATCHES, TREATED = np.repeat(["x", "y"], 100), np.arange(200) % 2
NOISE = np.random.default_rng(0).normal(size=(200, 4))
MIXED = NOISE + 5 * np.eye(4)[0] * TREATED[:, None]
APART = MIXED + 30 * np.eye(4)[1] * (BATCHES == "y")[:, None]


@pytest.fixture
def embedded(make_evidence):
    def make(points):
        evidence = make_evidence(np.ones((200, 3)), np.full(200, ""), BATCHES)
        evidence.problem.obsm["X_pca"], evidence.output.obsm["X_integrated"] = APART, points
        return evidence

    return make


def test_only_a_true_correction_both_mixes_and_keeps_the_structure(judge, embedded):
    mixed, apart, shuffled = (judge(unlabelled, embedded(points)).values for points in (MIXED, APART, NOISE[::-1]))
    assert min(*mixed.values(), shuffled["overall_mixing"], apart["structure_kept"]) > 0.9
    assert max(apart["overall_mixing"], shuffled["structure_kept"]) < 0.1


def test_the_condition_is_scored_without_labels(judge, embedded):
    with pytest.raises(SkipError, match="condition_key"):
        judge(condition, embedded(MIXED))
    for points, expected in ((MIXED, 1), (NOISE, 0)):
        evidence = embedded(points)
        evidence.truth.obs["condition"] = TREATED.astype(str)
        assert judge(condition, evidence).values["condition_kept"] == pytest.approx(expected, abs=0.03)
