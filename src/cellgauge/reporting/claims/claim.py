"""A claim as the config gives it, and the cases in which it must be true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from cellgauge.reporting.scoreboard import Scoreboard


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The claim schema describes each field."""

    paper: str
    where: str
    says: str
    published: str
    kind: str
    experiments: Sequence[str] = ()
    methods: Sequence[str] = ()
    metrics: Sequence[str] = ()
    groups: str | Sequence[str] = ()
    rivals: Sequence[str] = ()
    baseline: str = ""
    value: float = 0.0
    tolerance: float = 0.0
    exceptions: int = 0
    data: str = "paper"
    published_settings: Sequence[str] = ()
    protocol: str = "all"
    why: str = ""


@dataclass(frozen=True)
class Case:
    experiment: str
    group: str
    metric: str
    method: str


def cases_of(claim: Claim, board: Scoreboard) -> Iterator[Case]:
    for name in claim.experiments:
        experiments = board.results.experiments(name)
        if claim.groups == "last":
            experiments = sorted(experiments, key=lambda step: float(board.experiments[step]["group"] or 0))[-1:]
        for experiment, metric, method in product(experiments, claim.metrics, claim.methods):
            for group in _groups(claim, board, experiment, metric):
                yield Case(experiment, group, metric, method)


def _groups(claim: Claim, board: Scoreboard, experiment: str, metric: str) -> Sequence[str]:
    step = board.experiments[experiment]["group"]
    if claim.groups == "each":
        return list(filter(None, board.groups(experiment, metric))) or [step]
    if claim.groups == "last" or not claim.groups:
        return [step]
    return [group for group in claim.groups if step in ("", group)]
