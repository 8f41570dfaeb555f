"""Which runs an experiment has, and which of them are known beforehand not to happen."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any, NamedTuple

from cellgauge.errors import InputError
from cellgauge.methods.registry import Configured
from cellgauge.plan.experiments import Experiment

INSTALL_COMPARATORS = (
    "To install the comparators, start the command with `scripts/in-env --comparators`, "
    "or install cellgauge with its `comparators` extra."
)
ONE_PROBLEM = "run on one problem a figure, under its first protocol"


class Run(NamedTuple):
    """`labels` is what the method gets. A run with a reason in `skipped` has no job."""

    experiment: str
    method: str
    labels: str
    seed: int
    skipped: str = ""


def planned_runs(
    experiment: Experiment, methods: Mapping[str, Configured], config: Mapping[str, Any], *, conda: bool
) -> Iterator[Run]:
    """With `conda`, jobs run in an environment that has every package, whatever this one has."""
    slow = config["slow"]
    for method in (methods[name] for name in experiment.methods):
        if method.declared.task != experiment.task:
            raise InputError(f"experiment {experiment.name!r} is {experiment.task}, and {method.name!r} is not")
        table = config["variants"].get(method.name, {}).get("output")
        # One table for all seeds would pass for replicates that agree.
        once = (table and "{seed}" not in table) or method.name in config["one_seed"]
        once = once or (method.slow and slow != "everywhere")
        seeds = experiment.seeds[:1] if once else experiment.seeds
        for labels in ["none"] if method.declared.labels == "unused" else experiment.protocols:
            if experiment.guards_for and labels == "none" and method.declared.labels == "needed":
                continue
            reason = _why_not(experiment, method, labels, slow) or ("" if conda else _not_installed(method))
            for seed in seeds:
                yield Run(experiment.name, method.name, labels, seed, reason)


def installation_notice(methods: Iterable[Configured]) -> str:
    lacking = [method.name for method in methods if missing_packages(method)]
    return f"Not installed, and so skipped: {', '.join(lacking)}. {INSTALL_COMPARATORS}" if lacking else ""


def missing_packages(method: Configured) -> list[str]:
    return [package for package in method.declared.packages if find_spec(package) is None]


def _why_not(experiment: Experiment, method: Configured, labels: str, slow: bool | str) -> str:
    if labels == "none" and method.declared.labels == "needed":
        return "the method needs labels"
    if method.slow and slow != "everywhere":
        first_mode = method.declared.labels == "unused" or labels == experiment.protocols[0]
        chosen = experiment.slow if isinstance(experiment.slow, bool) else method.name in experiment.slow
        if not (chosen and first_mode):
            return f"slow on a CPU: {ONE_PROBLEM}; --config slow=everywhere runs it here"
        if not slow:
            return "slow on a CPU; --config slow=true runs it"
    return ""


def _not_installed(method: Configured) -> str:
    missing = missing_packages(method)
    return f"{', '.join(missing)} is not installed. {INSTALL_COMPARATORS}" if missing else ""
