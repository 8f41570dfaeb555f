import numpy as np
import pytest

from cellgauge.errors import SkipError
from cellgauge.metrics import deseq


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """The counts of each fit, with the fit itself replaced by their sums."""
    seen = []
    monkeypatch.setattr(deseq, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(deseq, "_fit", lambda counts, _: seen.append(counts) or np.stack([counts.sum(axis=0)] * 2))
    return seen


def test_a_fit_is_reused_only_for_the_same_samples_on_the_same_sides(fits):
    samples = np.arange(15.0).reshape(5, 3)
    np.testing.assert_array_equal(deseq.deseq2(samples[:2], samples[2:]), deseq.deseq2(samples[:2], samples[2:]))
    assert len(fits) == 1
    deseq.deseq2(samples[:3], samples[3:])
    deseq.deseq2(samples[:2] + 1, samples[2:])
    assert len(fits) == 3


def test_a_damaged_or_unwritable_cache_costs_only_a_fit(fits, tmp_path):
    samples = np.ones((2, 3))
    deseq.deseq2(samples, samples)
    (stored,) = (tmp_path / "cellgauge").iterdir()
    stored.write_bytes(b"damaged")
    assert deseq.deseq2(samples, samples)[0].tolist() == [4, 4, 4]
    stored.unlink()
    stored.parent.rmdir()
    stored.parent.touch()
    assert deseq.deseq2(samples, samples)[0].tolist() == [4, 4, 4]
    assert len(fits) == 3


def test_one_sample_a_side_is_too_few():
    with pytest.raises(SkipError, match="two bulk samples"):
        deseq.deseq2(np.ones((1, 3)), np.ones((2, 3)))
