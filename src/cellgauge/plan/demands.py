"""What each job asks for. Time and memory double with each attempt."""

from dataclasses import dataclass
from typing import Any

from cellgauge.datasets.catalog import dataset_size
from cellgauge.plan.preset import Preset

Wildcards = Any

BYTES_A_PROBLEM_ENTRY = 64  # Eight dense copies in double precision.
BYTES_A_DATASET_ENTRY = 6  # Counts are read sparse.
MOST_TRAINING_THREADS = 8


@dataclass(frozen=True)
class Demands:
    preset: Preset
    cores: int

    def limits(self) -> dict[str, Any]:
        return {"mem_mb": self.memory_mb, "runtime": self.minutes, "retries_left": self.retries_left}

    def run_limits(self) -> dict[str, Any]:
        """The interval is a resource and not a param, so that changing it reruns nothing."""
        interval = self.preset.config["limits"]["checkpoint_seconds"]
        return self.limits() | {"checkpoint_seconds": interval, "timed": self.timed}

    def timed(self, wildcards: Wildcards) -> int:
        return int(self.preset.experiments[wildcards.experiment].timed)

    def memory_mb(self, wildcards: Wildcards, attempt: int) -> int:
        experiment = self.preset.experiments.get(wildcards.get("experiment"))
        cells, genes = dataset_size(self.preset.datasets[experiment.dataset if experiment else wildcards.dataset])
        needed = cells * genes * BYTES_A_DATASET_ENTRY
        if experiment:
            cells = min(cells, experiment.recipe.get("cells", cells))
            genes = min(genes, *(experiment.recipe.get(key, genes) for key in ("variable_genes", "random_genes")))
            needed = max(needed, cells * genes * BYTES_A_PROBLEM_ENTRY)
        return (self.preset.config["limits"]["memory_mb"] + needed // 2**20) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Wildcards, attempt: int) -> int:
        return self.preset.config["limits"]["minutes"] * 2 ** (attempt - 1)

    def retries_left(self, wildcards: Wildcards, attempt: int) -> int:
        return self.preset.config["limits"]["attempts"] - attempt

    def threads(self, wildcards: Wildcards) -> int:
        """Training gets half the cores, since `--resources gpu=1` runs it one job at a time with the rest beside it."""
        if self.timed(wildcards):
            return self.cores
        trains = self.preset.methods[wildcards.method].declared.gpu
        return max(1, min(MOST_TRAINING_THREADS, self.cores // 2)) if trains else 1

    def gpus(self, wildcards: Wildcards) -> int:
        wanted = self.preset.config["gpu"]
        return int(self.preset.methods[wildcards.method].slow if wanted == "slow" else wanted)
