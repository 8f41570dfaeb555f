"""Fill a table from the stored scores, with the paper's printed values under ours."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from cellgauge.reporting.measures import applies, measure
from cellgauge.reporting.results import Results, read_table
from cellgauge.reporting.scoreboard import STANDINGS, Scoreboard
from cellgauge.reporting.tables.catalog import PRINTED, TABLES, Layout
from cellgauge.reporting.tables.writer import SPREAD, Table, write_table
from cellgauge.reporting.wording import PROTOCOLS

Row = dict[str, Any]

ORIGIN_NOTES = {"control": "control", "port": "port", "ours": "ours, in neither paper"}


def write_tables(results: Results, paths: Iterable[str]) -> None:
    """Each path names a table and a format, as `imaae_table1.tex` does."""
    board, files = Scoreboard(results), list(map(Path, paths))
    tables = {name: build_table(board, name) for name in {path.stem for path in files}}
    for path in files:
        write_table(tables[path.stem], path)


def build_table(board: Scoreboard, name: str) -> Table:
    layout, printed = TABLES[name], _printed(name)
    chosen = layout.chosen(board.experiments)
    metrics = [metric for metric in layout.metrics if any(applies(metric, board.experiments[e]) for e in chosen)]
    numbers = [metric + suffix for metric in metrics for suffix in ("", SPREAD)]
    rows = pd.DataFrame(
        [row for experiment in chosen for row in _rows(board, layout, experiment, printed)],
        columns=["experiment", "data", "group", "protocol", "method", "source", "seeds", *numbers, "note"],
    ).astype({"seeds": "Int64"} | dict.fromkeys(numbers, float))
    if not rows["group"].any():
        rows = rows.drop(columns="group")
    return Table(layout.title, rows, list(_notes(board, rows, chosen)))


def _printed(name: str) -> dict[tuple[str, str], Row]:
    path = PRINTED / f"{name}.tsv"
    return read_table(path).set_index(["experiment", "method"]).to_dict("index") if path.exists() else {}


def _rows(board: Scoreboard, layout: Layout, experiment: str, printed: dict[tuple[str, str], Row]) -> Iterator[Row]:
    entry = board.experiments[experiment]
    metrics = [metric for metric in layout.metrics if applies(metric, entry)]
    published = {method: values for (key, method), values in printed.items() if key == entry["stands_for"]}
    protocols = [protocol for protocol in layout.protocols if protocol in entry["protocols"]]
    groups = dict.fromkeys(group for metric in metrics for group in board.groups(experiment, metric))
    methods = dict.fromkeys([*entry["methods"], *published])
    for group, protocol, method in product(groups or [entry["group"]], protocols, methods):
        shown = [metric for metric in metrics if group == entry["group"] or group in board.groups(experiment, metric)]
        if protocol == "random":
            shown = [metric for metric in shown if measure(metric).scorer in ("paper", "sc3")]
        place = {"experiment": entry["stands_for"], "group": group, "protocol": protocol, "method": method}
        yield place | {"data": board.data(experiment)} | _ours(board, experiment, method, protocol, group, shown)
        if method in published and protocol == protocols[0]:
            yield place | {"data": STANDINGS["paper"], "source": "published", "note": ""} | published[method]


def _ours(board: Scoreboard, experiment: str, method: str, protocol: str, group: str, metrics: list[str]) -> Row:
    scores = {metric: board.of(experiment, method, protocol, metric, group) for metric in metrics}
    origin = board.methods[method]["origin"] if method in board.methods else ""
    remarks = [ORIGIN_NOTES.get(origin, ""), *(score.gap for score in scores.values())]
    return {
        "source": "measured",
        "seeds": max((len(score.values) for score in scores.values()), default=0),
        "note": "; ".join(filter(None, dict.fromkeys(remarks))),
        **{metric: score.mean for metric, score in scores.items()},
        **{metric + SPREAD: score.sd for metric, score in scores.items()},
    }


def _notes(board: Scoreboard, rows: pd.DataFrame, experiments: list[str]) -> Iterator[str]:
    yield "Measured values are the mean ± the standard deviation over seeds. One seed has no spread."
    if (rows["source"] == "published").any():
        yield "Published values are copied from the paper. They compare with ours only where the data are the paper's."
    yield from (f"Protocol {protocol}: {PROTOCOLS[protocol]}." for protocol in rows["protocol"].unique())
    for method in rows["method"].unique():
        if method in board.methods and (settings := board.methods[method]["settings"]) != "published":
            yield f"Settings of {method}: {settings}."
    datasets = map(board.results.dataset, experiments)
    yield from dict.fromkeys(f"Data, {dataset['title']}: {dataset['note']}" for dataset in datasets if dataset["note"])
