"""Judge one run by its experiment's scorers. One scorer's failure does not stop the others."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from anndata import read_h5ad

from cellgauge.jobs.child import describe
from cellgauge.jobs.details import write_detail
from cellgauge.jobs.files import OUTPUT_FILE, PROBLEM_FILE, TRUTH_FILE
from cellgauge.problems.labels import labelling
from cellgauge.scoring.contract import Detail, Evidence, Protocol, Score
from cellgauge.scoring.registry import find_scorer


def score(
    task: str,
    scorers: Mapping[str, Mapping[str, Any]],
    protocols: Sequence[str],
    seed: int,
    inputs: Mapping[str, str],
    folder: str,
) -> dict[str, Any]:
    """Store the scorers' detail tables in `folder`, and give their scores for its record."""
    truth = read_h5ad(Path(inputs["truth"], TRUTH_FILE))
    labellings = {name: labelling(truth.obs, name, seed) for name in protocols}
    evidence = Evidence(
        problem=read_h5ad(Path(inputs["problem"], PROBLEM_FILE)),
        truth=truth,
        output=read_h5ad(Path(inputs["run"], OUTPUT_FILE)),
        protocols=[Protocol(name, labels.judged, labels.scored) for name, labels in labellings.items()],
        seed=seed,
        cache=Path(inputs["truth"]),
    )
    rows: list[dict[str, Any]] = []
    for name, options in scorers.items():
        try:
            results = list(find_scorer(task, name).score(evidence, **options))
        except Exception as error:
            outcome = describe(error)
            if outcome.pop("exhausted", False):
                raise
            rows += [row | outcome for row in _rows([Score(name, math.nan)], protocols)]
            continue
        rows += _rows((result for result in results if isinstance(result, Score)), protocols)
        for result in results:
            if isinstance(result, Detail):
                write_detail(result.table, folder, result.name)
    return {"scores": rows}


def _rows(scores: Iterable[Score], protocols: Sequence[str]) -> Iterator[dict[str, Any]]:
    for result in scores:
        known = math.isfinite(result.value)
        for protocol in [result.protocol] if result.protocol else protocols:
            yield {
                "protocol": protocol,
                "group": result.group,
                "metric": result.metric,
                "value": float(result.value) if known else None,
                "status": "ok" if known else "skipped",
                "reason": "" if known else result.reason or "undefined for this output",
            }
