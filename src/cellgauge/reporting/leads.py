"""How far each of our variants is ahead of each other method, from scores paired by experiment and seed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from cellgauge.reporting.differences import margin
from cellgauge.reporting.measures import applies, measure
from cellgauge.reporting.rankings import KINDS, POOLED, place_of
from cellgauge.reporting.results import Results
from cellgauge.reporting.scoreboard import Scoreboard
from cellgauge.reporting.tables.writer import Table, write_table

Pair = tuple[float, float]

UNTOUCHED = "(pooled, untouched)"
PROTOCOLS = ("hidden", "spoiled", "none")
# Each measure, with the kind of ranking whose experiments it is pooled over.
COMPARED = {
    **dict.fromkeys(("molecule_gain", "transfer_f1", "leiden_ari", "type_mixing", "integration_total"), "integration"),
    **{"likelihood_gain": "molecules", "false_signal": "false_signal", "sc3_ari": "clusters"},
}
COLUMNS = [
    *("measure", "protocol", "experiment", "method", "rival", "score", "rival_score"),
    *("difference", "margin", "pairs", "wins", "over"),
]


def write_leads(results: Results, path: str) -> None:
    write_table(Table("Leads", leads_table(Scoreboard(results))), Path(path))


def leads_table(board: Scoreboard) -> pd.DataFrame:
    ours = [name for name, method in board.methods.items() if method["origin"] == "ours"]
    rivals = [name for name in board.methods if name not in ours]
    rows = [
        row
        for metric, protocol, method, rival in product(COMPARED, PROTOCOLS, ours, rivals)
        for row in _rows(board, metric, protocol, method, rival)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _rows(board: Scoreboard, metric: str, protocol: str, method: str, rival: str) -> Iterator[dict[str, Any]]:
    """A row for each experiment in which both have all their planned scores, and for the pools of the real ones."""
    planned, paired = [], {}
    for name, entry in board.experiments.items():
        if entry["status"] == "ok" and applies(metric, entry):
            planned += [name] if protocol in entry["protocols"] and {method, rival} <= set(entry["methods"]) else []
            own, other = (place_of(board, [name], one, protocol, metric).pairs for one in (method, rival))
            if pairs := [(value, other[key]) for key, value in own.items() if key in other]:
                paired[name] = pairs
    pools, data = KINDS[COMPARED[metric]].pools, {name: board.results.dataset(name) for name in planned}
    real = [name for name in planned if pools(board.experiments[name]) and data[name]["standing"] != "simulated"]
    untouched = [name for name in real if not data[name].get("development")]
    place, sign = {"measure": metric, "protocol": protocol, "method": method, "rival": rival}, measure(metric).sign
    for title, names in ((POOLED, real), (UNTOUCHED, untouched)):
        # Leaving out an experiment in which one of them failed would flatter it.
        if paired.keys() >= set(names) and len(means := _by_dataset(board, names, paired)) > 1:
            yield place | {"experiment": title, "over": ", ".join(names)} | _summary(means, sign)
    for name, pairs in paired.items():
        yield place | {"experiment": name, "over": "seeds"} | _summary(pairs, sign)


def _by_dataset(board: Scoreboard, names: Sequence[str], paired: Mapping[str, Sequence[Pair]]) -> list[Pair]:
    """Seeds and the steps of a sweep share their cells, so a dataset counts once."""
    datasets: dict[str, list[Pair]] = defaultdict(list)
    for name in names:
        datasets[board.experiments[name]["dataset"]] += paired[name]
    return [(fmean(own for own, _ in pairs), fmean(other for _, other in pairs)) for pairs in datasets.values()]


def _summary(pairs: Sequence[Pair], sign: int) -> dict[str, float]:
    differences = [own - other for own, other in pairs]
    return {
        "score": fmean(own for own, _ in pairs),
        "rival_score": fmean(other for _, other in pairs),
        "difference": fmean(differences),
        "margin": margin(differences),
        "pairs": len(pairs),
        "wins": sum(sign * difference > 0 for difference in differences),
    }
