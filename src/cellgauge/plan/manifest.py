"""A preset as plain data: all that the tables need to know of it, with the folder of each result they gather."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cellgauge.datasets.catalog import remote_files
from cellgauge.jobs.records import has_failed
from cellgauge.plan.preset import Preset
from cellgauge.plan.runs import Run

FOLDER_KEYS = ("folder", "layout", "scores")


def manifest_of(preset: Preset) -> dict[str, Any]:
    return {
        "preset": preset.config["preset"],
        "config": {key: preset.config[key] for key in ("run", "seeds", "slow")},
        "datasets": {
            name: {"title": name, "credit": "", "standing": "", "note": ""}
            | {key: entry[key] for key in ("title", "credit", "standing", "note") if key in entry}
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


def result_folders(manifest: Mapping[str, Any]) -> list[str]:
    entries = [*manifest["datasets"].values(), *manifest["experiments"].values(), *manifest["runs"]]
    return [entry[key] for entry in entries for key in FOLDER_KEYS if key in entry]


def stages_to_retry(preset: Preset, manifest: Mapping[str, Any]) -> Iterator[str]:
    """Failed stages to start again: every one under `retry`, and always a download that the mirror can now serve."""
    mirror, retry = preset.config["mirror"], preset.config["retry"]
    for name, entry in preset.datasets.items():
        folder, files = preset.path("downloads", dataset=name), [file["name"] for file in remote_files(entry)]
        mirrored = mirror and all(Path(mirror, file).exists() for file in files)
        lacking = Path(folder).exists() and not all(Path(folder, file).exists() for file in files)
        if (mirrored and lacking) or (retry and has_failed(folder)):
            yield folder
    if retry:
        bases = {preset.base_of(**run._asdict()) for run in preset.runs if not run.skipped}
        environments = map(preset.environment_of, preset.methods)
        yield from filter(has_failed, [*result_folders(manifest), *filter(None, [*bases, *environments])])


def _described(run: Run, preset: Preset) -> dict[str, Any]:
    described = run._asdict() | {"protocols": preset.protocols(run.experiment, run.method, run.labels)}
    if not run.skipped:
        described["folder"] = preset.path("run", **run._asdict())
        if preset.experiments[run.experiment].scorers:
            described["scores"] = preset.path("scores", **run._asdict())
    return described
