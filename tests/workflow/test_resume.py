"""Kills, another order of jobs and another hash seed all leave the scores as they were."""

import os
import signal
import time

import psutil

CONFIG = {"preset": "killed", "run": ["mixing", "filling"]}
CALL = ("results/killed/tables/scores.tsv", "--rerun-incomplete", "--resources", "gpu=1")


def kill_at(project, rule, **options):
    """Kill Snakemake and its jobs once it has reached the rule, and a job is at work."""
    process = project.start(*CALL, config=CONFIG, **options)
    head = psutil.Process(process.pid)
    assert any(f"rule {rule}:" in line for line in process.stdout)
    while process.poll() is None and len(head.children(recursive=True)) <= len(head.children()):
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    project.snakemake("--unlock", config=CONFIG)


def test_a_killed_workflow_resumes_to_the_same_scores(finished):
    for seed, rule in enumerate(("prepare", "train", "score")):
        kill_at(finished, rule, PYTHONHASHSEED=str(seed))
    finished.snakemake(*CALL, config=CONFIG, PYTHONHASHSEED="3")
    assert finished.score_lines("killed") == [line for line in finished.score_lines("tiny") if "offline" not in line]
