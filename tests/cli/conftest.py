import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from typer.testing import CliRunner

from cellgauge.cli.main import app


@pytest.fixture
def folder(make_problem, tmp_path, monkeypatch):
    """The current folder, with only cells.h5ad in it."""
    problem, types, _ = make_problem(cells=150, genes=60, batches=2)
    obs = {
        "donor": np.array(["x", "y"])[problem.batches],
        "kind": np.array(list("abc"))[types],
        "dose": np.array(["low", "high"])[np.arange(150) % 2],
    }
    cells = AnnData(problem.matrix, obs=pd.DataFrame(obs, index=[f"cell{150 - i}" for i in range(150)]))
    cells.var_names, cells.obsm["spatial"] = problem.genes, np.ones((150, 2))
    cells.write_h5ad(tmp_path / "cells.h5ad")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(folder):
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False)
