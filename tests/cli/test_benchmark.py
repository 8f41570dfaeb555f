import numpy as np
import pandas as pd
import pytest
from anndata import read_h5ad

from cellgauge.cli.benchmark import study
from cellgauge.cli.benchmark.verdict import Verdict
from cellgauge.errors import InputError


def planned(batches, types=None, **columns):
    made = study.Study(pd.DataFrame({"batch": batches, "celltype": types, **columns}), 2, None)
    made.add_integration()
    made.add_imputation()
    return made


def test_labels_are_hidden_from_integration_and_withheld_from_imputation():
    made = planned(list("xy") * 2000, list("aabb") * 1000)
    asked = {name: (entry["protocols"], entry["cells"]) for name, entry in made.experiments.items()}
    assert asked == {"integration": (["hidden"], 3000), "molecules": (["none"], 1000), "false_signal": (["none"], 1000)}
    assert not made.remarks


def test_a_condition_that_is_the_batch_is_called_out():
    made = planned(list("xy") * 10, condition=list("uv") * 10)
    assert any("cannot be told apart" in remark for remark in made.remarks)
    with pytest.raises(InputError, match="same condition"):
        planned(list("xy") * 10, condition="u")


def test_a_file_named_like_a_shipped_method_does_not_replace_it(tmp_path):
    path = tmp_path / "magic.py"
    path.write_text("METHOD = Method(task='imputation', origin='ours', takes='log', gives='log')\ndef run(p, c): ...")
    made = planned(list("xy") * 10)
    made.add_methods([str(path), "scimpute"])
    assert made.experiments["molecules"]["methods"][-2:] == ["own-magic", "scimpute"]
    assert made.config({})["variants"] == {"own-magic": {"file": str(path)}}


def test_the_best_is_no_control_and_its_faults_are_told(tmp_path):
    rows = [
        ("m", "likelihood_gain", 1, "raw", True, 0.3),
        ("m", "likelihood_gain", 2, "magic", False, 0.2),
        ("m", "likelihood_gain", None, "enhance", False, None),
        ("f", "false_signal", 1, "magic", False, 0.6),
    ]
    table = pd.DataFrame(rows, columns=["experiment", "measure", "rank", "method", "control", "score"])
    table.assign(view="fair", sd=None, tied_with="").to_csv(tmp_path / "rankings.tsv", sep="\t", index=False)
    (tmp_path / "provenance.json").write_text('{"experiments": {"m": {"recipe": {}, "shape": [9, 9], "seeds": [0]}}}')
    verdict = Verdict(tmp_path, "imputation", "m")
    assert verdict.best == "magic"
    assert [line.split(";")[0] for line in verdict.lines() if "Caution" in line] == [
        "Caution: no method beat the control raw.",
        "Caution: magic makes up differences between cell types",
    ]


@pytest.mark.parametrize(
    "options", ["--batch-key dnor", "--condition-key dose", "--method nothing", "--label-key knd", "-o no/such"]
)
def test_bad_input_stops_before_anything_is_written(command, folder, options):
    done = command(f"benchmark cells.h5ad -o ranked {options}")
    assert (done.exit_code, done.output.splitlines()[-1][:6]) == (1, "Error:")
    assert [path.name for path in folder.iterdir()] == ["cells.h5ad"]


def test_a_users_own_config_is_not_replaced(command, folder):
    (folder / "benchmark.yaml").write_text("mine")
    assert "not written by this command" in command("benchmark cells.h5ad -o . --force").output


def test_without_labels_it_ranks_what_it_can_and_applies_the_best_to_every_cell(command, folder, monkeypatch):
    monkeypatch.setitem(study.BENCHMARK_METHODS, "integration", ["uncorrected", "harmony", "imaae"])
    monkeypatch.setitem(study.BENCHMARK_METHODS, "imputation", ["enhance"])
    done = command("benchmark cells.h5ad -o ranked --batch-key donor --condition-key dose --cells 100 --seeds 1")
    assert done.exit_code == 0, done.output
    assert "a sample of 100 cells" in done.stdout
    assert "Skipped: imaae (the method needs labels)" in done.stdout
    report, *outputs = (line.split()[-1] for line in done.stdout.splitlines()[-3:])
    assert "harmony" in (folder / report).read_text()
    given = read_h5ad("cells.h5ad")
    for path, method in zip(outputs, ("harmony", "enhance"), strict=True):
        output = read_h5ad(path)
        assert output.uns["cellgauge"]["method"] == method
        assert output.obs_names.equals(given.obs_names)
        np.testing.assert_array_equal(output.raw.X.toarray(), given.X.toarray())
