import os
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from cellgauge.jobs.warm import ADDRESS

SCRIPT = """
import os, sys, time, types
from cellgauge.jobs.warm import continue_warm
resources = {"gpu": int(os.environ["GPU"]), "timed": int(os.environ["TIMED"])}
continue_warm(types.SimpleNamespace(threads=int(os.environ["THREADS"]), resources=resources))
with open(os.environ["REPORT"] + ".part", "w") as report:
    print(os.getpid(), "colorsys" in sys.modules, file=report)
os.rename(report.name, os.environ["REPORT"])
exec(os.environ["THEN"])
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ADDRESS, "socket")
    command = [sys.executable, "-m", "cellgauge.jobs.warm_server", "colorsys"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        eventually((tmp_path / "socket").exists)
        time.sleep(0.1)  # It listens just after it binds.
        yield process


@pytest.fixture
def start(tmp_path):
    """Gives the job, the process that ran its script, and whether that was warm."""
    (tmp_path / "job.py").write_text(SCRIPT)
    with ExitStack() as jobs:

        def job(then="", threads=1, gpu=0, timed=0):
            report = tmp_path / f"report{time.monotonic_ns()}"
            settings = {"THEN": then, "THREADS": str(threads), "GPU": str(gpu), "TIMED": str(timed)}
            settings["REPORT"] = str(report)
            process = subprocess.Popen([sys.executable, tmp_path / "job.py"], env=os.environ | settings)
            jobs.enter_context(process).poll()
            jobs.callback(process.kill)
            eventually(report.exists)
            pid, warm = report.read_text().split()
            return process, int(pid), warm == "True"

        yield job


@pytest.mark.parametrize(("then", "status"), [("", 0), ("sys.exit(3)", 3), ("1 / 0", 1), ("os.abort()", 250)])
def test_a_job_runs_warm_with_its_own_environment_and_ends_as_its_script_did(server, start, then, status):
    job, _, warm = start(then)
    assert (warm, job.wait()) == (True, status)


@pytest.mark.parametrize("needs", [{"threads": 2}, {"gpu": 1}, {"timed": 1}])
def test_a_job_that_a_fork_cannot_serve_runs_by_itself(server, start, needs):
    job, pid, warm = start(**needs)
    assert (pid, warm, job.wait()) == (job.pid, False, 0)


def test_a_job_does_not_wait_for_a_server(start, monkeypatch, tmp_path):
    monkeypatch.setenv(ADDRESS, str(tmp_path / "nothing"))
    job, _, warm = start()
    assert (warm, job.wait()) == (False, 0)


def test_killing_a_job_ends_its_work_and_no_other(server, start):
    (first, work, _), (_, other, _) = start("time.sleep(600)"), start("time.sleep(600)")
    first.kill()
    eventually(lambda: has_ended(work))
    assert not has_ended(other)


def test_work_ends_with_the_workflow_and_its_job_fails(server, start):
    job, work, _ = start("time.sleep(600)")
    server.stdin.close()
    assert (server.wait(), job.wait() != 0, has_ended(work)) == (0, True, True)


def test_no_work_outlives_a_killed_server(server, start):
    jobs = [start("time.sleep(600)") for _ in range(2)]
    server.kill()
    eventually(lambda: all(has_ended(work) for _, work, _ in jobs))
    assert all(job.wait() != 0 for job, _, _ in jobs)
