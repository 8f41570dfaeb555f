"""Run the models on a GPU and on the CPU, and compare their scores and times."""

import math
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from cellgauge.cli.workflow import snakemake_command
from cellgauge.reporting.results import Results
from cellgauge.reporting.scoreboard import Scoreboard

# The two devices draw different random numbers, so they agree as two seeds do.
TOLERANCES = {"asw_type": 0.05, "asw_batch": 0.02, "nmi_type": 0.05, "pearson": 0.02}
FAULTS = ("differs", "no result on the GPU")


def run_on(device: str) -> Results:
    """The slow networks run on the GPU alone."""
    on_gpu = device == "cuda"
    settings = [f"preset=gpu_check_{device}", f"gpu={on_gpu}", f"slow={on_gpu}", "retry=true"]
    arguments = ["tables", "--cores", "all", "--configfile", "config/gpu.yaml", "--config", *settings]
    subprocess.run(snakemake_command(arguments), check=True)
    return Results(Path("results", f"gpu_check_{device}", "tables"))


def comparison(gpu: Results, cpu: Results) -> pd.DataFrame:
    """A row for each run and each of its scores that has a tolerance, with a `verdict`."""
    return pd.DataFrame(_rows(Scoreboard(gpu), Scoreboard(cpu)))


def _rows(gpu: Scoreboard, cpu: Scoreboard) -> Iterator[dict[str, Any]]:
    for run in gpu.results.runs.itertuples():
        if run.status != "ok" or run.device != "cuda":
            yield {"method": run.method, "verdict": FAULTS[1], "reason": run.reason or "it ran on the CPU"}
            continue
        place = run.experiment, run.method, gpu.experiments[run.experiment]["protocols"][0]
        times = {"gpu_seconds": run.seconds, "cpu_seconds": cpu.of(*place, "seconds").mean}
        for metric, tolerance in TOLERANCES.items():
            if gpu.groups(run.experiment, metric):
                found, wanted = gpu.of(*place, metric).mean, cpu.of(*place, metric)
                agrees = math.isclose(found, wanted.mean, abs_tol=tolerance)
                verdict = "agrees" if agrees else "not compared" if wanted.gap else FAULTS[0]
                scores = {"metric": metric, "gpu": found, "cpu": wanted.mean}
                yield {"method": run.method, **times, **scores, "verdict": verdict, "reason": wanted.gap}
