"""The inputs and params of each rule. A job gets its own slice of the config, and the source files that it runs."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellgauge.datasets.catalog import local_files, remote_files
from cellgauge.plan.config import KEPT_TABLES
from cellgauge.plan.preset import Preset
from cellgauge.plan.sources import source_files
from cellgauge.scoring.registry import find_scorer

Wildcards = Any

GIVEN_MODES = ("all", "hidden", "spoiled", "random")
NOTHING = "(?!)"
PLACEHOLDER = r"\{(experiment|labels|seed)\}"


def canonical(value: Any) -> str:
    """A param as JSON with sorted keys, so that Snakemake reruns the job when a value changes, and only then."""
    return json.dumps(value, sort_keys=True)


@dataclass(frozen=True)
class Wiring:
    preset: Preset

    def download_params(self, wildcards: Wildcards) -> str:
        files = self.preset.datasets[wildcards.dataset]["files"]
        return canonical({"files": files})

    def load_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        entry = self.preset.datasets[wildcards.dataset]
        return {
            **self._folders(wildcards, *(["downloads"] if remote_files(entry) else [])),
            "local": [str(path) for path in local_files(entry) if path.exists()],
            "code": source_files("cellgauge.jobs.data"),
        }

    def load_params(self, wildcards: Wildcards) -> str:
        entry = self.preset.datasets[wildcards.dataset]
        remarks = ("credit", "note", "standing", "development")
        return canonical({key: value for key, value in entry.items() if key not in remarks})

    def prepare_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        experiment = self.preset.experiments[wildcards.experiment]
        datasets = {"dataset": experiment.dataset, "bulk": experiment.bulk}
        folders = {key: self.preset.path("dataset", dataset=name) for key, name in datasets.items() if name}
        return {**folders, "code": source_files("cellgauge.jobs.problem")}

    def prepare_params(self, wildcards: Wildcards) -> str:
        return canonical(self.preset.experiments[wildcards.experiment].recipe)

    def label_outputs(self) -> dict[str, str]:
        return {mode: self.preset.pattern("labels").replace("{labels}", mode) for mode in GIVEN_MODES}

    def method_names(self, *, gpu: bool) -> str:
        """A wildcard constraint that tells the methods that train on a GPU from the others."""
        return "|".join(name for name, method in self.preset.methods.items() if method.declared.gpu == gpu) or NOTHING

    def run_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        method = self.preset.methods[wildcards.method]
        wanted = {"problem": True, "labels": wildcards.labels != "none", "truth": method.declared.oracle}
        inputs = self._folders(wildcards, *filter(wanted.get, wanted))
        if base := self.preset.base_of(**wildcards):
            inputs["base"] = base
        if environment := self.preset.environment_of(wildcards.method):
            inputs["environment"] = environment
        # A table that is yet to be computed is no input, so that the run is skipped and not the workflow stopped.
        variant = self._variant(wildcards)
        inputs |= {key: variant[key] for key in ("file", "output") if key in variant and Path(variant[key]).exists()}
        return {**inputs, "code": source_files("cellgauge.jobs.run", method.module)}

    def run_params(self, wildcards: Wildcards) -> str:
        return canonical(self._variant(wildcards))

    def environment_definition(self, wildcards: Wildcards) -> str:
        return self.preset.config["variants"][wildcards.method]["conda"]

    def export_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        folders = self._folders(wildcards, "problem", *(["labels"] if wildcards.labels != "none" else []))
        return {**folders, "code": source_files("cellgauge.jobs.outside")}

    def score_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        experiment = self.preset.experiments[wildcards.experiment]
        scorers = [find_scorer(experiment.task, name).__name__ for name in experiment.scorers]
        code = source_files("cellgauge.jobs.score", *scorers)
        return {**self._folders(wildcards, "run", "problem", "truth"), "code": code}

    def score_params(self, wildcards: Wildcards) -> str:
        experiment = self.preset.experiments[wildcards.experiment]
        protocols = self.preset.protocols(experiment.name, wildcards.method, wildcards.labels)
        return canonical({"task": experiment.task, "scorers": experiment.scorers, "protocols": protocols})

    def layout_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        runs = [run["folder"] for run in self._laid_out(wildcards.experiment)]
        code = source_files("cellgauge.jobs.layout")
        return {**self._folders(wildcards, "problem", "truth"), "runs": runs, "code": code}

    def layout_params(self, wildcards: Wildcards) -> str:
        kinds = self.preset.experiments[wildcards.experiment].layouts
        return canonical({"kinds": kinds, "runs": self._laid_out(wildcards.experiment)})

    def kept_tables(self) -> list[str]:
        folder = self.preset.config["kept"]
        return [str(Path(folder, name)) for name in KEPT_TABLES] if folder else []

    def _variant(self, wildcards: Wildcards) -> dict[str, Any]:
        """What a run needs of its method's config entry, with the path of an outside table filled in."""
        entry = self.preset.config["variants"].get(wildcards.method, {})
        variant = {key: value for key, value in entry.items() if key not in ("departures", "slow")}
        if "output" in variant:
            variant["output"] = re.sub(PLACEHOLDER, lambda found: wildcards[found[1]], variant["output"])
        return variant

    def _laid_out(self, experiment: str) -> list[dict[str, str]]:
        """The first seed of each method, with all labels and with none."""
        seed = self.preset.experiments[experiment].seeds[0]
        return [
            {"method": run.method, "labels": run.labels, "folder": self.preset.path("run", **run._asdict())}
            for run in self.preset.runs
            if (run.experiment, run.seed, run.skipped) == (experiment, seed, "") and run.labels in ("all", "none")
        ]

    def _folders(self, wildcards: Wildcards, *stages: str) -> dict[str, str]:
        return {stage: self.preset.path(stage, **wildcards) for stage in stages}
