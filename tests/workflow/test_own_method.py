"""The examples of docs/own-method.md, run as they stand there, beside one in another environment."""

import re
import subprocess
import sys
import venv
from pathlib import Path

import numpy
import pandas as pd
import pytest
import scipy
import yaml
from scipy.io import mmread

PAGE = (Path(__file__).parents[2] / "docs" / "own-method.md").read_text()
EXAMPLE = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[0]
CONFIG, _, ELSEWHERE = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
ISOLATED = """
import importlib.util, numpy
from cellgauge.methods.contract import Output
assert not any(map(importlib.util.find_spec, ["anndata", "pandas", "torch"]))
"""


def cellgauge_run(folder, *arguments):
    command = [sys.executable, "-m", "cellgauge", "run", *arguments, "--cores", "1", "--configfile", "mine.yaml"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def bare_environment(prefix):
    """A Python that has NumPy and SciPy, and nothing else."""
    venv.create(prefix, symlinks=True)
    (packages,) = prefix.glob("lib/*/site-packages")
    for module in (numpy, scipy):
        for path in Path(module.__file__).parents[1].glob(f"{module.__name__}*"):
            (packages / path.name).symlink_to(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "centre.py").write_text(EXAMPLE)
    (folder / "apart.py").write_text(ISOLATED + EXAMPLE)
    bare_environment(folder / "bare")
    apart = CONFIG["variants"]["centre"] | {"file": "apart.py", "conda": "bare"}
    trial = CONFIG["experiments"]["trial"] | {"methods": ["centre", "apart", "from-r"]}
    variants = CONFIG["variants"] | ELSEWHERE["variants"] | {"apart": apart}
    (folder / "mine.yaml").write_text(yaml.safe_dump(CONFIG | {"variants": variants, "experiments": {"trial": trial}}))

    cellgauge_run(folder, "export")
    exported = folder / "results/mine/exports/trial/none.0"
    cells = pd.read_csv(exported / "cells.tsv", sep="\t")
    pd.DataFrame(mmread(exported / "counts.mtx").T.toarray()[:, :20], cells["cell"]).to_csv(folder / "from-r.csv")
    cellgauge_run(folder, "results/mine/tables/scores.tsv")
    return folder


def test_the_example_is_short():
    assert len(EXAMPLE.splitlines()) < 20


def test_each_is_scored_and_the_environment_changes_nothing(folder):
    runs, scores = (pd.read_csv(folder / f"results/mine/tables/{name}.tsv", sep="\t") for name in ("runs", "scores"))
    assert list(runs["status"]) == ["ok"] * 3, list(runs["reason"])
    assert list(runs["seconds"].isna()) == [False, False, True]
    values = scores.pivot(index="metric", columns="method", values="value")
    assert values.loc["ari_type"].notna().all()
    numpy.testing.assert_allclose(values["apart"], values["centre"], atol=1e-4)


def test_an_export_has_only_the_given_labels(folder):
    exports = folder / "results/mine/exports/trial"
    none, hidden = (pd.read_csv(exports / f"{labels}.0/cells.tsv", sep="\t") for labels in ("none", "hidden"))
    assert none["label"].isna().all()
    assert hidden["label"].isna().mean() == pytest.approx(0.3, abs=0.05)
    assert none["cell"].str.fullmatch(r"p[0-9a-f]{8}_\d+").all()
    assert not set(none["cell"]) & set(hidden["cell"])


def test_an_edit_reruns_that_method_alone(folder):
    (folder / "centre.py").write_text(EXAMPLE + "# edited\n")
    printed = cellgauge_run(folder, "results/mine/tables/scores.tsv", "--dry-run")
    assert re.findall(r"output: results/mine/runs/trial/([^/]+)", printed) == ["centre"]
