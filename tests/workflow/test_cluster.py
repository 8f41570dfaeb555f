"""The cluster profiles. `.ci/slurm` starts the one-node Slurm that the first test needs."""

import os
import re
import subprocess

import pytest
import torch

FEW_JOBS = {"run": ["mixing"], "experiments": {"mixing": {"methods": ["uncorrected", "imaae"], "layouts": []}}}
QUICKLY = ("--seconds-between-status-checks", "1", "--max-status-checks-per-second", "100")
QSUB = """#!/bin/sh
for script; do :; done
echo "$(grep -o -m 1 '"rule": "[a-z_]*"' "$script") $*" >>submitted
sh "$script" >/dev/null 2>&1 &
echo $!
"""


def run_on_cluster(project, name, *arguments, **variables):
    """Checks that the scores are those of the local run, whose jobs also have one thread each."""
    call = (f"results/{name}/tables/scores.tsv", "--profile", f"config/profiles/{name}", *QUICKLY, *arguments)
    project.snakemake(*call, config={"preset": name, **FEW_JOBS}, **variables)
    local = [line for line in project.score_lines("tiny") if not re.search("^imputation|broken", line)]
    assert project.score_lines(name) == local


@pytest.mark.skipif("CELLGAUGE_SLURM" not in os.environ, reason="needs the Slurm that .ci/slurm starts")
def test_slurm_grants_training_a_gpu_and_gives_the_local_scores(finished):
    without_accounting = ("--slurm-status-command", "squeue", "--slurm-no-account")
    run_on_cluster(finished, "slurm", *without_accounting, "--slurm-init-seconds-before-status-checks", "1")

    listed = subprocess.run(["scontrol", "--details", "--oneliner", "show", "job"], capture_output=True, text=True)
    jobs = {
        (re.search(r"Comment=rule_(\w+?)_wildcards", job)[1], re.search(r"Partition=(\w+)", job)[1], "GRES=gpu" in job)
        for job in listed.stdout.splitlines()
        if f"WorkDir={finished.folder} " in job
    }
    assert jobs == {("train", "gpu", True)} | {
        (rule, "cpu", False) for rule in ("load", "prepare", "run_method", "score")
    }
    blind = {run["method"] for run in finished.provenance("slurm")["runs"] if run["gpu_missing"]}
    assert blind == (set() if torch.cuda.is_available() else {"imaae"})


def test_the_generic_profile_asks_its_scheduler_for_a_gpu_for_training_alone(finished, tmp_path):
    (tmp_path / "qsub").write_text(QSUB)
    (tmp_path / "qsub").chmod(0o755)
    run_on_cluster(finished, "generic", PATH=f"{tmp_path}:{os.environ['PATH']}")
    asked = re.findall(r'"(\w+)" -V -q (\w+) .*ngpus=(\d)', (finished.folder / "submitted").read_text())
    assert set(asked) == {("train", "gpu", "1")} | {
        (rule, "cpu", "0") for rule in ("load", "prepare", "run_method", "score")
    }
