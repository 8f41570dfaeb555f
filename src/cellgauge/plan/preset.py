"""A preset's experiments, the datasets and methods they use, their runs, and where each result lies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cellgauge.errors import InputError
from cellgauge.methods.registry import Configured, find_method
from cellgauge.plan.experiments import Experiment, chosen_experiments
from cellgauge.plan.runs import Run, planned_runs
from cellgauge.scoring.registry import find_scorer

RUN_NAME = "{experiment}/{method}/{labels}.{seed}"
STAGES = {
    "downloads": "downloads/{dataset}",
    "dataset": "datasets/{dataset}",
    "problem": "problems/{experiment}",
    "truth": "truths/{experiment}",
    "labels": "labels/{experiment}/{labels}.{seed}.json",
    "environment": "environments/{method}",
    "export": "exports/{experiment}/{labels}.{seed}",
    "run": f"runs/{RUN_NAME}",
    "scores": f"scores/{RUN_NAME}",
    "layout": "layouts/{experiment}",
}


class Preset:
    """Building one checks every name and setting in the chosen experiments."""

    def __init__(self, config: Mapping[str, Any], *, conda: bool = False) -> None:
        self.config, self.conda = config, conda
        self.results = f"results/{config['preset']}"
        self.experiments = {experiment.name: experiment for experiment in chosen_experiments(config)}
        self.datasets: dict[str, Mapping[str, Any]] = {}
        self.methods: dict[str, Configured] = {}
        self.runs: list[Run] = []
        for experiment in self.experiments.values():
            self._add(experiment)

    def pattern(self, stage: str) -> str:
        return f"{self.results}/{STAGES[stage]}"

    def path(self, stage: str, **wildcards: Any) -> str:
        return self.pattern(stage).format(**wildcards)

    def base_of(self, **run: Any) -> str | None:
        """The folder of the run that this one continues from."""
        base = self.methods[run["method"]].declared.builds_on
        return base and self.path("run", **run | {"method": base, "labels": "none"})

    def environment_of(self, method: str) -> str | None:
        """The folder of the environment that is made for a method, unless it has none or names one that exists."""
        declared = self.config["variants"].get(method, {}).get("conda", "")
        return self.path("environment", method=method) if declared.endswith((".yaml", ".yml")) else None

    def exports(self) -> list[str]:
        """Each experiment's problem with no labels and with those of each protocol, for each seed."""
        return [
            self.path("export", experiment=name, labels=labels, seed=seed)
            for name, experiment in self.experiments.items()
            for labels in dict.fromkeys(["none", *experiment.protocols])
            for seed in experiment.seeds
        ]

    def libraries(self) -> set[str]:
        """The packages of its methods, and the names of its scorers."""
        packages = {package for method in self.methods.values() for package in method.declared.packages}
        return packages.union(*(experiment.scorers for experiment in self.experiments.values()))

    def protocols(self, experiment: str, method: str, labels: str) -> list[str]:
        """A method that uses no labels is judged under every protocol; any other, under the one it ran with."""
        unused = self.methods[method].declared.labels == "unused"
        return list(self.experiments[experiment].protocols) if unused else [labels]

    def _add(self, experiment: Experiment) -> None:
        for name in filter(None, (experiment.dataset, experiment.bulk)):
            self.datasets[name] = self.config["datasets"][name]
        for name in experiment.methods:
            self.methods[name] = find_method(name, self.config["variants"])
            if (conda := self.config["variants"].get(name, {}).get("conda")) and not Path(conda).exists():
                raise InputError(f"the conda environment of method {name!r}, {conda}, does not exist")
            if base := self.methods[name].declared.builds_on:
                self.methods[base] = find_method(base, self.config["variants"])
        for name in () if isinstance(experiment.slow, bool) else experiment.slow:
            find_method(name, self.config["variants"])
        for scorer, options in experiment.scorers.items():
            find_scorer(experiment.task, scorer, options)
        self.runs += planned_runs(experiment, self.methods, self.config, conda=self.conda)
