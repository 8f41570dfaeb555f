"""Scores of slow methods, taken from earlier tables in place of running them again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cellgauge.reporting.results import KEPT, RUN_KEY, Results

Row = dict[str, Any]

SAME_PROBLEM = ("dataset", "bulk", "recipe", "scorers", "shape", "zero_share")


def with_kept(runs: Sequence[Row], provenance: Mapping[str, Any], earlier: Results) -> Iterator[Row]:
    """A skipped slow run becomes the earlier one, with its `kept` scores, if that met the same problem."""
    facts = {_key(run): run for run in earlier.provenance["runs"]}
    finished = {_key(run): run for run in earlier.runs[earlier.runs["status"] == "ok"].to_dict("records")}
    for run in runs:
        stands_in = run["skipped"] and provenance["methods"][run["method"]]["slow"] and _key(run) in finished
        if not stands_in:
            yield run
        elif _conditions(provenance, run) != _conditions(earlier.provenance, run):
            yield run | {"reason": f"its kept scores are of another problem or setting; {run['reason']}"}
        else:
            yield run | facts[_key(run)] | finished[_key(run)] | {"reason": KEPT, "kept": _scores(earlier, run)}


def _key(run: Row) -> tuple[Any, ...]:
    return tuple(run[name] for name in RUN_KEY)


def _conditions(provenance: Mapping[str, Any], run: Row) -> list[Any]:
    experiment = provenance["experiments"][run["experiment"]]
    data = [provenance["datasets"][name] for name in (experiment["dataset"], experiment["bulk"]) if name]
    settings = provenance["methods"][run["method"]]["settings"]
    return [settings, *map(experiment.get, SAME_PROBLEM), *(dataset.get("checksums") for dataset in data)]


def _scores(earlier: Results, run: Row) -> list[Row]:
    """As a scoring job records them: without the step of a sweep as their group."""
    wanted = {name: [run[name]] for name in ("experiment", "method", "seed")} | {"protocol": run["protocols"]}
    rows = earlier.scores[earlier.scores[list(wanted)].isin(wanted).all(axis=1)]
    step = earlier.provenance["experiments"][run["experiment"]]["group"]
    return [
        row | {"group": "" if step else row["group"], "reason": "" if row["status"] == "ok" else "it had none then"}
        for row in rows[["protocol", "group", "metric", "value", "status"]].to_dict("records")
    ]
