"""One method on one problem, with one label mode and one seed."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from anndata import AnnData, read_h5ad

from cellgauge.errors import SkipError
from cellgauge.jobs.files import OUTPUT_FILE, PROBLEM_FILE, TRUTH_FILE
from cellgauge.jobs.gpus import own_gpu
from cellgauge.jobs.hardware import choose_device, processor
from cellgauge.jobs.records import read_record
from cellgauge.jobs.resume import Progress, resumable
from cellgauge.jobs.versions import versions
from cellgauge.jobs.warm import SERVED
from cellgauge.methods.contract import Context
from cellgauge.methods.registry import find_method
from cellgauge.methods.runner import run_method

ENVIRONMENT_FOLDER = "prefix"


def run(
    name: str,
    variant: Mapping[str, Any],
    seed: int,
    inputs: Mapping[str, str],
    folder: str,
    gpus: int,
    threads: int,
    progress: Progress,
) -> dict[str, Any]:
    """`inputs` has `problem` and, where the method is to have them, `labels`, `base`, `environment` and `truth`."""
    if "environment" in inputs:
        variant = {**variant, "conda": str(Path(inputs["environment"], ENVIRONMENT_FOLDER))}
    method = find_method(name, {name: variant})
    problem, labels = read_problem(inputs)
    if method.declared.oracle:
        problem.X = read_h5ad(Path(inputs["truth"], TRUTH_FILE)).X
        if problem.X is None:
            raise SkipError("this experiment has no true counts")
    base = Path(inputs["base"]) if "base" in inputs else None

    with own_gpu(gpus):
        device, gpu = choose_device(gpus)
        context = Context(seed=seed, folder=Path(folder), device=device, threads=threads, base=base)
        with resumable(progress, [variant, gpu or processor(), threads]) as kept:
            facts = run_method(method, problem, labels, context, Path(folder, OUTPUT_FILE))
    if kept.resumed_seconds:
        facts["seconds"] += kept.resumed_seconds
        facts["notes"]["resumed_after_seconds"] = round(kept.resumed_seconds, 1)
    if base:
        facts["seconds"] += read_record(base)["seconds"]
    if "output" in variant:
        facts["seconds"] = math.nan  # Only the reading of its table was timed.
    return {
        **facts,
        "device": device,
        "hardware": gpu or processor(),
        "threads": threads,
        "warm": SERVED in os.environ,
        "gpu_missing": bool(gpus) and device == "cpu",
        "version": versions(method.declared.packages),
    }


def read_problem(inputs: Mapping[str, str]) -> tuple[AnnData, list[str] | None]:
    labels = json.loads(Path(inputs["labels"]).read_text()) if "labels" in inputs else None
    return read_h5ad(Path(inputs["problem"], PROBLEM_FILE)), labels
