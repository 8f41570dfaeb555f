"""A preset's experiments, the datasets and methods they use, their runs, and where each result lies."""

from collections.abc import Mapping
from typing import Any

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
    "run": f"runs/{RUN_NAME}",
    "scores": f"scores/{RUN_NAME}",
    "layout": "layouts/{experiment}",
}


class Preset:
    """Building one checks every name and setting in the chosen experiments."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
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

    def protocols(self, experiment: str, method: str, labels: str) -> list[str]:
        """A method that uses no labels is judged under every protocol; any other, under the one it ran with."""
        unused = self.methods[method].declared.labels == "unused"
        return list(self.experiments[experiment].protocols) if unused else [labels]

    def _add(self, experiment: Experiment) -> None:
        for name in filter(None, (experiment.dataset, experiment.bulk)):
            self.datasets[name] = self.config["datasets"][name]
        for name in experiment.methods:
            self.methods[name] = find_method(name, self.config["variants"])
            if base := self.methods[name].declared.builds_on:
                self.methods[base] = find_method(base, self.config["variants"])
        for scorer, options in experiment.scorers.items():
            find_scorer(experiment.task, scorer, options)
        self.runs += planned_runs(experiment, self.methods, self.config)
