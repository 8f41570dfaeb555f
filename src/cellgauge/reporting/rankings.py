"""Rank the methods of each experiment, and of the experiments of a kind together.

A method's score is the mean of its own values, so no rival moves it. A method that lacks one of its planned values is
listed without a score, so no failure raises it. One that fails a guard stands below all that fail fewer.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from cellgauge.reporting.differences import told_apart
from cellgauge.reporting.guards import failed_guards, guard_problems
from cellgauge.reporting.measures import Entry, applies, measure
from cellgauge.reporting.scoreboard import Measured, Scoreboard
from cellgauge.reporting.tables.writer import Table, write_table

POOLED = "(pooled)"
COLUMNS = [
    *("kind", "experiment", "view", "protocol", "measure", "rank", "method", "control", "score", "sd", "seeds"),
    *("tied_with", "unknown_against", "note", "failed_guards"),
]


@dataclass(frozen=True)
class Kind:
    """One question. `boards` are its rankings, each as a view, a measure and a protocol."""

    title: str
    boards: Sequence[tuple[str, str, str]]
    pools: Callable[[Entry], bool] = lambda entry: True


def _fair(metric: str, *protocols: str) -> list[tuple[str, str, str]]:
    return [("fair", metric, protocol) for protocol in protocols]


KINDS = {
    "integration": Kind(
        "Batch correction",
        [
            ("papers", "mean_f1", "all"),
            *_fair("integration_total", "hidden", "spoiled", "none"),
            ("leakage", "ari_type", "random"),
        ],
        # Scenarios and ablations have `all` and `hidden` at most, and fewer methods or no defined score.
        pools=lambda entry: "overall" in entry["scorers"] or {"hidden"} < set(entry["protocols"]) - {"all"},
    ),
    "unlabelled": Kind("Batch correction, judged without cell types", _fair("unlabelled_total", "none", "hidden")),
    "clusters": Kind(
        "Clusters after imputation",
        [
            ("papers", "sc3_ari", "all"),
            *_fair("sc3_ari", "none", "hidden", "spoiled"),
            ("leakage", "sc3_ari", "random"),
        ],
        pools=lambda entry: not entry["scorers"]["sc3"].get("shares"),
    ),
    "accuracy": Kind("Accuracy of imputation", [("papers", "pearson", "all"), *_fair("pearson", "none")]),
    "molecules": Kind("Prediction of held-out molecules", _fair("likelihood_gain", "none", "all")),
    "false_signal": Kind("False signal after imputation", _fair("false_signal", "none", "all")),
}


@dataclass(frozen=True, kw_only=True)
class Place:
    """`pairs` holds the values that are compared with a rival's: one a seed or, in a pool, one an experiment.

    `failures` has an experiment and a guard for each time that the method failed one.
    """

    method: str
    control: bool
    score: float = math.nan
    sd: float = math.nan
    seeds: int = 0
    pairs: Mapping[Any, float]
    note: str = ""
    failures: Sequence[tuple[str, str]] = ()

    @property
    def failed_guards(self) -> list[str]:
        return list(dict.fromkeys(guard for _, guard in self.failures))


@dataclass(frozen=True, kw_only=True)
class Ranking:
    kind: str
    experiment: str
    members: Sequence[str]
    view: str
    measure: str
    protocol: str
    places: Sequence[Place]
    guarded: bool

    @cached_property
    def scored(self) -> list[Place]:
        """The methods that have a score, the best first; for leakage, the one that leaks most."""
        return sorted((place for place in self.places if not place.note), key=self._standing)

    @property
    def unscored(self) -> list[Place]:
        return [place for place in self.places if place.note]

    def rank(self, place: Place) -> int | None:
        if place.note or self.view == "leakage":
            return None
        return 1 + list(map(self._standing, self.scored)).index(self._standing(place))

    def rivals(self, place: Place, apart: bool | None) -> list[Place]:
        """The ranked methods that can be told from this one, or cannot, or (None) of which it is not known."""
        others = [other for other in self.scored if other is not place] if self.rank(place) else []
        level = [other for other in others if len(other.failures) == len(place.failures)]
        return [other for other in others if (other not in level or told_apart(place.pairs, other.pairs)) is apart]

    def _standing(self, place: Place) -> tuple[int, float]:
        return len(place.failures), -measure(self.measure).sign * place.score


def rankings(board: Scoreboard) -> Iterator[Ranking]:
    for name, kind in KINDS.items():
        for view, metric, protocol in kind.boards:
            members = [
                experiment
                for experiment, entry in board.experiments.items()
                if entry["status"] == "ok" and protocol in entry["protocols"] and applies(metric, entry)
                if not entry.get("guards_for") and (metric != "integration_total" or entry.get("types", 2) > 1)
            ]
            pool = [one for one in members if kind.pools(board.experiments[one]) and not _is_ablation(board, one)]
            sets = ({POOLED: pool} if len(pool) > 1 else {}) | {experiment: [experiment] for experiment in members}
            for title, chosen in sets.items():
                methods = dict.fromkeys(method for member in chosen for method in board.experiments[member]["methods"])
                places = [place_of(board, chosen, method, protocol, metric) for method in methods]
                guarded = [member for member in chosen if view == "fair" and guard_problems(board, member)]
                yield Ranking(
                    kind=name,
                    experiment=title,
                    members=chosen,
                    view=view,
                    measure=metric,
                    protocol=protocol,
                    places=[_with_failures(board, guarded, protocol, place) for place in places],
                    guarded=len(guarded) == len(chosen),
                )


def _with_failures(board: Scoreboard, experiments: Sequence[str], protocol: str, place: Place) -> Place:
    checked = () if place.note else experiments
    failures = [(name, guard) for name in checked for guard in failed_guards(board, name, place.method, protocol)]
    return replace(place, failures=failures)


def _is_ablation(board: Scoreboard, experiment: str) -> bool:
    return all(board.methods[method]["origin"] == "ours" for method in board.experiments[experiment]["methods"])


def rankings_table(board: Scoreboard) -> pd.DataFrame:
    rows = [
        vars(ranking)
        | vars(place)
        | {
            "rank": ranking.rank(place),
            "failed_guards": ", ".join(place.failed_guards),
            "tied_with": ", ".join(rival.method for rival in ranking.rivals(place, False)),
            "unknown_against": ", ".join(rival.method for rival in ranking.rivals(place, None)),
            "note": place.note or f"over {', '.join(ranking.members)}" * (ranking.experiment == POOLED),
        }
        for ranking in rankings(board)
        for place in (*ranking.scored, *ranking.unscored)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"rank": "Int64"})


def write_rankings(board: Scoreboard, path: str) -> None:
    write_table(Table("Rankings", rankings_table(board)), Path(path))


def place_of(board: Scoreboard, experiments: Sequence[str], method: str, protocol: str, metric: str) -> Place:
    control, pooled = board.is_control(method), len(experiments) > 1
    # The steps of a sweep share their cells, so together they count as one experiment.
    families = defaultdict(list)
    for experiment in experiments:
        entry = board.experiments[experiment]
        whole = str(max(entry["scorers"].get(measure(metric).scorer, {}).get("shares") or [entry["group"]]))
        measured = board.of(experiment, method, protocol, metric, whole)
        if measured.gap:
            return Place(method=method, control=control, pairs={}, note=f"{experiment}: " * pooled + measured.gap)
        families[entry["stands_for"] if entry["group"] else experiment].append(measured)

    means = {name: fmean(step.mean for step in steps) for name, steps in families.items()}
    seeds = set.intersection(*(set(step.values) for steps in families.values() for step in steps))
    by_seed = Measured(
        {seed: fmean(fmean(step.values[seed] for step in steps) for steps in families.values()) for seed in seeds}
    )
    pairs = {
        (name, seed): fmean(step.values[seed] for step in steps)
        for name, steps in families.items()
        for seed in steps[0].values
    }
    score = fmean(means.values())
    return Place(method=method, control=control, score=score, sd=by_seed.sd, seeds=len(seeds), pairs=pairs)
