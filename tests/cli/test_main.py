import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad
from hatchling.builders.wheel import WheelBuilder

import cellgauge

ROOT = Path(__file__).parents[2]
CELLGAUGE = [sys.executable, "-m", "cellgauge"]
WAITING_METHOD = """
import time
from cellgauge.methods.contract import Method
METHOD = Method(task="imputation", origin="ours", takes="counts", gives="counts")
def run(problem, context):
    yield problem.matrix[:10]
    print("half written", flush=True)
    time.sleep(60)
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_command_writes_what_the_function_returns(command, folder):
    done = command("integrate cells.h5ad -o out.h5ad --batch-key donor --method mnn --set sigma=2 --genes 30")
    assert done.exit_code == 0, done.output
    given, written = read_h5ad("cells.h5ad"), read_h5ad("out.h5ad")
    returned = cellgauge.integrate(given, batch_key="donor", method="mnn", settings={"sigma": 2}, genes=30)
    np.testing.assert_array_equal(written.X, returned.X)
    np.testing.assert_array_equal(written.obsm["X_integrated"], returned.obsm["X_integrated"])
    pd.testing.assert_frame_equal(written.obs, given.obs)
    assert list(written.var_names) == list(returned.var_names)
    assert (written.raw.X != given.X).nnz == 0
    assert written.obsm["spatial"].all()
    assert written.uns["cellgauge"]["settings"] == '{"sigma": 2}'
    assert names(folder) == ["cells.h5ad", "out.h5ad"]


def test_a_saved_model_is_applied_and_replaced_only_by_force(command, folder):
    assert command("impute cells.h5ad -o out.h5ad --set clusters=2 --save-model model").exit_code == 0
    assert command("apply model cells.h5ad -o again.h5ad").exit_code == 0
    np.testing.assert_array_equal(read_h5ad("again.h5ad").X, read_h5ad("out.h5ad").X)
    assert "--force" in command("impute cells.h5ad -o other.h5ad --save-model model").output
    assert names(folder) == ["again.h5ad", "cells.h5ad", "model", "out.h5ad"]


def test_the_default_integration_says_what_it_did_with_a_wrong_label(command):
    given = read_h5ad("cells.h5ad")
    right = given.obs["kind"].iloc[10]
    given.obs.loc[given.obs_names[10], "kind"] = "a" if right != "a" else "b"
    given.write_h5ad("cells.h5ad")
    done = command("integrate cells.h5ad -o out.h5ad --batch-key donor --label-key kind")
    assert "Set aside the labels of 1 cells" in done.output
    cells = read_h5ad("out.h5ad").obs
    assert list(np.flatnonzero(cells["cellgauge_label_distrusted"])) == [10]
    assert cells["cellgauge_label_suggested"].iloc[10] == right
    pd.testing.assert_frame_equal(cells[given.obs.columns], given.obs)
    pd.testing.assert_frame_equal(cells, cellgauge.integrate(given, "donor", "kind").obs)


def test_an_output_is_replaced_only_by_force(command, folder):
    (folder / "out.h5ad").write_text("earlier")
    assert "--force" in command("impute cells.h5ad -o out.h5ad --method raw").output
    assert (folder / "out.h5ad").read_text() == "earlier"
    assert command("impute cells.h5ad -o out.h5ad --method raw --force").exit_code == 0
    assert read_h5ad("out.h5ad").shape == (150, 60)


@pytest.mark.parametrize("output", ["cells.h5ad", "soft.h5ad", "hard.h5ad", "here/cells.h5ad"])
def test_the_input_is_never_replaced(command, folder, output):
    (folder / "soft.h5ad").symlink_to("cells.h5ad")
    (folder / "hard.h5ad").hardlink_to("cells.h5ad")
    (folder / "here").symlink_to(".")
    done = command(f"impute cells.h5ad -o {output} --method raw --force")
    assert (done.exit_code, "is the input" in done.output) == (1, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("impute cells.h5ad -o nowhere/out.h5ad", "no folder nowhere"),
        ("impute cells.h5ad -o out.csv", ".h5ad"),
        ("impute absent.h5ad -o out.h5ad --method raw", "absent.h5ad"),
        ("impute cells.h5ad -o out.h5ad --method full", "true counts"),
        ("impute cells.h5ad -o out.h5ad --set epochs", "KEY=VALUE"),
        ("impute cells.h5ad -o out.h5ad --set clusters=0", "at least 1"),
        ("integrate cells.h5ad -o out.h5ad --batch-key dnor", "dnor"),
        ("integrate cells.h5ad -o out.h5ad --batch-key donor --save-model model", "--method imaae"),
        ("impute cells.h5ad -o out.h5ad --method magic --save-model model", "--method scmultigan"),
        ("impute cells.h5ad -o out.h5ad --save-model cells.h5ad --force", "is the input"),
        ("impute cells.h5ad -o out.h5ad --save-model out.h5ad", "a file of its own"),
        ("impute cells.h5ad -o out.h5ad --save-model nowhere/model", "no folder nowhere"),
        ("apply absent cells.h5ad -o out.h5ad", "no model file absent"),
        ("apply cells.h5ad cells.h5ad -o out.h5ad", "not a model"),
    ],
)
def test_a_mistake_ends_in_one_line_and_leaves_nothing(command, folder, line, message):
    done = command(line)
    last = done.output.splitlines()[-1]
    assert (done.exit_code, last.startswith("Error: "), message in last) == (1, True, True), done.output
    assert names(folder) == ["cells.h5ad"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(folder, number):
    (folder / "waits.py").write_text(WAITING_METHOD)
    with subprocess.Popen(
        [*CELLGAUGE, "impute", "cells.h5ad", "-o", "out.h5ad", "--method", "waits.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # A background shell ignores SIGINT.
    ) as process:
        assert process.stdout.readline() == "half written\n"
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    assert names(folder) == ["cells.h5ad", "waits.py"]


def test_help_imports_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cellgauge", "integrate", "--help"], capture_output=True, text=True
    )
    assert "--batch-key" in done.stdout
    assert "numpy" not in done.stderr


def test_the_wheel_plans_the_workflow_from_an_empty_folder(tmp_path, monkeypatch):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    arguments = ["run", "--cores", "1", "--dry-run", "--configfile", "config/speed.yaml", "--", "report"]
    done = subprocess.run([*CELLGAUGE, *arguments], cwd=tmp_path / "empty", capture_output=True, text=True)
    printed = done.stdout + done.stderr
    assert done.returncode == 0, printed
    assert "results/speed/report.html" in printed
    assert str(tmp_path / "installed/cellgauge/reporting/report/templates") in printed
    assert str(ROOT / "src") not in printed
