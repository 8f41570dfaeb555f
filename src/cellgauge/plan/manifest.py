"""A preset as plain data: all that the tables need to know of it, with the folder of each result they gather."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from cellgauge.datasets.catalog import remote_files
from cellgauge.plan.preset import Preset
from cellgauge.plan.runs import Run

FOLDER_KEYS = ("folder", "layout", "scores")


def manifest_of(preset: Preset) -> dict[str, Any]:
    return {
        "preset": preset.config["preset"],
        "config": {
            key: preset.config[key] for key in ("run", "seeds", "slow", "kept") if preset.config[key] is not None
        },
        "datasets": {
            name: {"title": name, "credit": "", "standing": "", "note": ""}
            | {key: entry[key] for key in ("title", "credit", "standing", "note", "development") if key in entry}
            | {"folder": preset.path("dataset", dataset=name)}
            for name, entry in preset.datasets.items()
        },
        "experiments": {
            name: asdict(experiment)
            | {"folder": preset.path("truth", experiment=name)}
            | ({"layout": preset.path("layout", experiment=name)} if experiment.layouts else {})
            for name, experiment in preset.experiments.items()
        },
        "methods": {
            name: asdict(method.declared) | {"settings": method.departures, "slow": method.slow}
            for name, method in preset.methods.items()
        },
        "runs": [_described(run, preset) for run in preset.runs],
    }


def stage_folders(preset: Preset, manifest: Mapping[str, Any]) -> list[str]:
    """Every result that the tables gather, and the downloads, base runs and environments behind them."""
    entries = [*manifest["datasets"].values(), *manifest["experiments"].values(), *manifest["runs"]]
    runs = [run for run in preset.runs if not run.skipped]
    folders = [
        *(entry.get(key) for entry in entries for key in FOLDER_KEYS),
        *(preset.path("downloads", dataset=name) for name, entry in preset.datasets.items() if remote_files(entry)),
        *(preset.base_of(**run._asdict()) for run in runs),
        *(preset.environment_of(run.method) for run in runs),
    ]
    return list(dict.fromkeys(filter(None, folders)))


def _described(run: Run, preset: Preset) -> dict[str, Any]:
    described = run._asdict() | {"protocols": preset.protocols(run.experiment, run.method, run.labels)}
    if not run.skipped:
        described["folder"] = preset.path("run", **run._asdict())
        if preset.experiments[run.experiment].scorers:
            described["scores"] = preset.path("scores", **run._asdict())
    return described
