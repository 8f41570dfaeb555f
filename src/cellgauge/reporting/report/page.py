"""Fill the report's templates. Everything is escaped and embedded, and the page has no script."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cellgauge.reporting.claims.verdicts import VERDICTS, judge_all
from cellgauge.reporting.guards import GUARDS, describe_limit
from cellgauge.reporting.measures import MEASURES
from cellgauge.reporting.rankings import KINDS, POOLED, Ranking, rankings
from cellgauge.reporting.report.files import TEMPLATES
from cellgauge.reporting.report.findings import findings, limits, tallies
from cellgauge.reporting.results import Results
from cellgauge.reporting.scoreboard import Scoreboard
from cellgauge.reporting.wording import CONDITIONS, PROTOCOLS, counted, listed, with_spread


def write_report(results: Results, claims: Sequence[Mapping[str, Any]], figures: Sequence[str], path: str) -> None:
    """`figures` are PNG files, each with its caption beside it in a `.txt` file."""
    board = Scoreboard(results)
    ranked, judgements = list(rankings(board)), judge_all(board, claims)
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"counted": counted, "listed": listed, "with_spread": with_spread}
    environment.globals |= {"CONDITIONS": CONDITIONS, "PROTOCOLS": PROTOCOLS, "VERDICTS": VERDICTS}
    environment.globals |= {"KINDS": KINDS, "MEASURES": MEASURES, "POOLED": POOLED}
    environment.globals |= {"GUARDS": GUARDS, "describe_limit": describe_limit}
    page = environment.get_template("report.html").render(
        results=results,
        provenance=results.provenance,
        board=board,
        findings=list(findings(board, ranked)),
        limits=list(limits(board, judgements)),
        tallies=tallies(judgements),
        rankings=_side_by_side(ranked),
        judgements=judgements,
        figures=[_figure(Path(figure)) for figure in figures],
        gaps=list(_grouped(results.gaps)),
        without_gpu=[run for run in results.provenance["runs"] if run["gpu_missing"]],
        ran=set(results.runs.loc[results.runs["status"] == "ok", "method"]),
    )
    Path(path).write_text(page, encoding="utf-8")


def _side_by_side(ranked: Sequence[Ranking]) -> dict[str, dict[str, list[Ranking]]]:
    kinds: dict[str, dict[str, list[Ranking]]] = defaultdict(lambda: defaultdict(list))
    for ranking in ranked:
        kinds[ranking.kind][ranking.experiment].append(ranking)
    return kinds


def _figure(path: Path) -> dict[str, str]:
    caption = path.with_suffix(".txt").read_text(encoding="utf-8").strip()
    return {"name": path.stem, "caption": caption, "png": base64.b64encode(path.read_bytes()).decode()}


def _grouped(gaps: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """One entry for each reason, with failures before what was skipped."""
    ordered = gaps.sort_values("status", key=lambda status: status == "skipped", kind="stable")
    for (status, stage, reason), rows in ordered.groupby(["status", "stage", "reason"], sort=False):
        names = {
            column: list(filter(None, rows[column].dropna().unique())) for column in ("experiment", "method", "metric")
        }
        yield {"status": status, "stage": stage, "reason": reason, "count": len(rows), **names}
