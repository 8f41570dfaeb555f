"""Gather every stage's record into the tables that figures, claims and the report are made from."""

import importlib.metadata
import json
import platform
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cellgauge.jobs.details import details_in, write_detail
from cellgauge.jobs.kept import with_kept
from cellgauge.jobs.records import read_record
from cellgauge.reporting.results import RUN_KEY, Results

Manifest = Mapping[str, Any]
Row = dict[str, Any]

RUN_COLUMNS = [*RUN_KEY, "status", "reason", "origin", "settings", "seconds", "peak_mb", "device", "version"]
SCORE_COLUMNS = ["task", "experiment", "dataset", "method", "protocol", "seed", "group", "metric", "value", "status"]
GAP_COLUMNS = ["stage", *RUN_KEY, "metric", "status", "reason"]
RUN_FACTS = ("hardware", "threads", "warm", "gpu_missing", "notes")
LIBRARIES = ("cellgauge", "snakemake", "torch", "numpy", "scipy", "pandas", "anndata", "scanpy", "scikit-learn")


def write_tables(manifest: Manifest, paths: Mapping[str, str]) -> None:
    """`paths` has the files `scores`, `runs`, `gaps` and `provenance`, and the folder `details`."""
    provenance, runs = _provenance(manifest), [_with_record(run, manifest) for run in manifest["runs"]]
    if earlier := manifest["config"].get("kept"):
        runs = list(with_kept(runs, provenance, Results(earlier)))
    provenance["runs"] = [
        {key: run.get(key) for key in (*RUN_KEY, *RUN_FACTS)} for run in runs if run["status"] == "ok"
    ]
    scores = list(_scores(runs, manifest))
    tables = {
        "runs": pd.DataFrame(runs, columns=RUN_COLUMNS).round({"seconds": 2}).astype({"peak_mb": "Int64"}),
        "scores": pd.DataFrame(scores, columns=SCORE_COLUMNS),
        "gaps": pd.DataFrame(_gaps(runs, scores, manifest), columns=GAP_COLUMNS).astype({"seed": "Int64"}),
    }
    for name, table in tables.items():
        table.drop_duplicates().to_csv(paths[name], sep="\t", index=False, float_format="%.6g")
    Path(paths["provenance"]).write_text(json.dumps(provenance, indent=1))
    for name in manifest["experiments"]:
        _write_details(name, runs, manifest, Path(paths["details"], name))


def _with_record(run: Row, manifest: Manifest) -> Row:
    method = manifest["methods"][run["method"]]
    record = read_record(run["folder"]) if "folder" in run else {"status": "skipped", "reason": run["skipped"]}
    return run | record | {"origin": method["origin"], "settings": method["settings"]}


def _scores(runs: list[Row], manifest: Manifest) -> Iterator[Row]:
    """A row a number. A run with no scores has empty rows for its rivals' metrics, so that it is seen to be missing."""
    records = list(map(_score_record, runs))
    metrics: dict[str, dict[str, None]] = defaultdict(dict)
    for run, record in zip(runs, records, strict=True):
        if record["status"] == "ok" and record is not run:
            metrics[run["experiment"]] |= {row["metric"]: None for row in record["scores"] if row["status"] == "ok"}

    for run, record in zip(runs, records, strict=True):
        experiment = manifest["experiments"][run["experiment"]]
        if record["status"] != "ok":
            names = metrics[run["experiment"]] or experiment["scorers"]
            outcome = {"group": "", "status": record["status"], "reason": record["reason"]}
            rows = [outcome | {"protocol": protocol, "metric": name} for protocol in run["protocols"] for name in names]
        else:
            rows = [] if record is run else record["scores"]
        shared = {key: run[key] for key in RUN_KEY} | {key: experiment[key] for key in ("task", "dataset")}
        for row in rows:
            if not (experiment["group"] and row["group"]):
                yield shared | row | {"group": experiment["group"] or row["group"], "ran": run["status"] == "ok"}


def _score_record(run: Row) -> Row:
    if "kept" in run:
        return {"status": "ok", "scores": run["kept"]}
    return read_record(run["scores"]) if "scores" in run and run["status"] == "ok" else run


def _gaps(runs: list[Row], scores: list[Row], manifest: Manifest) -> Iterator[Row]:
    """Whatever did not succeed, with its reason. A dataset's name stands in the column `experiment`."""
    for stage, entries, key in (
        ("dataset", manifest["datasets"], "folder"),
        ("problem", manifest["experiments"], "folder"),
        ("layout", manifest["experiments"], "layout"),
    ):
        for name, entry in entries.items():
            if key in entry and (record := read_record(entry[key]))["status"] != "ok":
                yield {"stage": stage, "experiment": name, **record}
    yield from ({"stage": "run", **run} for run in runs if run["status"] != "ok")
    yield from ({"stage": "score", **row} for row in scores if row["status"] != "ok" and row["ran"])


def _provenance(manifest: Manifest) -> Row:
    def described(entry: Row) -> Row:
        known = entry | read_record(entry["folder"])
        return {key: value for key, value in known.items() if key not in ("folder", "layout", "peak_mb")}

    return {
        **manifest,
        "datasets": {name: described(entry) for name, entry in manifest["datasets"].items()},
        "experiments": {name: described(entry) for name, entry in manifest["experiments"].items()},
        "versions": {"python": platform.python_version()}
        | {name: importlib.metadata.version(name) for name in LIBRARIES},
    }


def _write_details(name: str, runs: list[Row], manifest: Manifest, folder: Path) -> None:
    """One table of each kind for the experiment, from the runs of its first seed."""
    experiment = manifest["experiments"][name]
    parts = defaultdict(list)
    for source in filter(None, (experiment["folder"], experiment.get("layout"))):
        for kind, table in details_in(source):
            parts[kind].append(table)
    for run in runs:
        if (run["experiment"], run["seed"], run["status"]) == (name, experiment["seeds"][0], "ok") and "folder" in run:
            points = [(loss, *point) for loss, curve in run["losses"].items() for point in curve]
            tables = dict(details_in(run["scores"])) if "scores" in run else {}
            tables |= {"losses": pd.DataFrame(points, columns=["loss", "step", "value"])} if points else {}
            for kind, table in tables.items():
                parts[kind].append(table.assign(method=run["method"], labels=run["labels"]))
    folder.mkdir(parents=True)
    for kind, tables_of_kind in parts.items():
        write_detail(pd.concat(tables_of_kind), folder, kind)
