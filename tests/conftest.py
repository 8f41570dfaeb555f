import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from scipy import sparse

from cellgauge.matrices import size_factors, to_log
from cellgauge.methods.contract import UNLABELLED, Context, Problem

# The tests' data are tiny: more threads gain nothing, and on a busy machine they spin waiting for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def mirror():
    """A folder of real datasets and R's outputs, which are not distributed with the project."""
    folder = os.environ.get("CELLGAUGE_MIRROR")
    if not folder:
        pytest.skip("set CELLGAUGE_MIRROR to a mirror folder to test against real data and R's outputs")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def pancreas():
    """Real cells: the embedded four donors. Tests must not change them."""
    from anndata import read_h5ad

    from cellgauge.datasets.catalog import EMBEDDED
    from cellgauge.datasets.user.checking import checked_dataset

    return checked_dataset(read_h5ad(EMBEDDED / "baron_human.h5ad"), label_key="celltype")


@pytest.fixture
def context(tmp_path):
    return Context(seed=0, folder=tmp_path)


@pytest.fixture(scope="session")
def make_problem():
    """Poisson counts of three types in shuffled order: gives a problem on the given scale, the types, and the rates."""

    def make(scale="counts", *, cells=180, genes=120, batches=1, labelled=1.0, depth=2.0, seed=0):
        rng = np.random.default_rng(seed)
        types, batch = rng.integers(3, size=cells), rng.integers(batches, size=cells)
        effects = rng.normal(0, 1, (3, genes))[types] + rng.normal(0, 0.6, (batches, genes))[batch]
        rates = depth * np.exp(effects) * rng.lognormal(0, 0.2, (cells, 1))
        counts = sparse.csr_matrix(rng.poisson(rates).astype(np.float32))
        factors = size_factors(counts)
        problem = Problem(
            matrix=to_log(counts, factors) if scale == "log" else counts,
            size_factors=factors,
            genes=[f"gene{i}" for i in range(genes)],
            batches=batch,
            batch_names=[f"batch{i}" for i in range(batches)],
            labels=np.where(rng.random(cells) < labelled, types, UNLABELLED),
            label_names=["a", "b", "c"] if labelled else [],
            type_count=3,
            training=np.ones(cells, dtype=bool),
        )
        return problem, types, rates

    return make
