import numpy as np
import pytest

from cellgauge.metrics.outcome import undefined
from cellgauge.metrics.scib import BATCH_PARTS, BIOLOGY_PARTS, bras, scib_totals


def test_bras_matches_the_package():
    scib_metrics = pytest.importorskip("scib_metrics")
    types, batches = np.repeat([0, 1, 2], 20), np.r_[np.tile(np.repeat([0, 1, 2], [12, 7, 1]), 2), np.zeros(20, int)]
    points = np.random.default_rng(0).normal(size=(60, 4)) + batches[:, None]
    assert bras(points, types, batches) == pytest.approx(scib_metrics.bras(points, types, batches), abs=1e-5)


def test_a_failed_part_leaves_its_totals_undefined():
    parts = {key: {"value": 0.5, "reason": ""} for key in BATCH_PARTS}
    parts |= {key: {"value": 1.0, "reason": ""} for key in BIOLOGY_PARTS}
    assert scib_totals(parts)["total"]["value"] == pytest.approx(0.8)
    totals = scib_totals(parts | {"ilisi": undefined("too few")})
    assert totals["biology"]["value"] == 1
    assert np.isnan([totals["batch"]["value"], totals["total"]["value"]]).all()
    assert totals["total"]["reason"] == "ilisi: too few"
