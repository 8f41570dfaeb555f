from contextlib import nullcontext

import numpy as np
import pytest
import torch
from anndata import AnnData

from cellgauge.methods.integration._packages import quiet

imap = pytest.importorskip("imap")

from cellgauge.methods.integration._imap_repeats import without_repeats  # noqa: E402


def trained(shim):
    rng = np.random.default_rng(0)
    cells = AnnData(rng.gamma(1, size=(90, 30)).astype(np.float32), obs={"batch": np.repeat(list("abc"), 30)})
    with quiet(), shim:
        _, codes = imap.stage1.iMAP_fast(cells, n_epochs=4)
        return codes.X, imap.stage2.integrate_data(cells, codes, n_epochs=3, k1=2, k2=3)


def test_leaving_out_the_repeats_changes_nothing_that_the_package_computes(monkeypatch):
    # Adam scales rounding noise up to a full step wherever the true gradient is zero. Plain descent does not.
    monkeypatch.setattr(torch.optim, "Adam", lambda parameters, **_: torch.optim.SGD(parameters, lr=0.01))
    monkeypatch.setattr(np, "bool8", np.bool_, raising=False)
    for stage in (imap.stage1, imap.stage2):
        monkeypatch.setattr(stage.ScDataset, "__len__", lambda _: 32)
    torch.testing.assert_close(trained(without_repeats("float32")), trained(nullcontext()), rtol=1e-4, atol=1e-5)
