"""A claim's verdict, from its trials under the paper's protocol and the fair one, and what that verdict rests on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from cellgauge.reporting.claims.claim import Case, Claim, cases_of
from cellgauge.reporting.claims.trial import Outcome, Trial, together
from cellgauge.reporting.measures import measure
from cellgauge.reporting.results import Results
from cellgauge.reporting.scoreboard import Scoreboard
from cellgauge.reporting.tables.writer import Table, write_table
from cellgauge.reporting.wording import CONDITIONS, counted, listed

HOLDS, ONLY_WITH_LABELS = "holds", "holds only with labels given"
FAILS, NOT_TESTABLE = "does not hold", "not testable"
VERDICTS = (HOLDS, ONLY_WITH_LABELS, FAILS, NOT_TESTABLE)
COLUMNS = ["paper", "claim", "published", "measured", "verdict", "reason"]

FAIR_PROTOCOL = {"integration": "hidden", "imputation": "none"}
AS_PUBLISHED = "-published"


@dataclass(frozen=True)
class Judgement:
    """A row of claims.tsv. `untried` marks a claim that holds as published, and was not put to the fair protocol."""

    paper: str
    claim: str
    published: str
    measured: str
    verdict: str
    reason: str
    untried: bool = False


def judge_all(board: Scoreboard, claims: Sequence[Mapping[str, Any]]) -> list[Judgement]:
    return [judge(board, Claim(**entry)) for entry in claims]


def write_claims(results: Results, claims: Sequence[Mapping[str, Any]], path: str) -> None:
    rows = pd.DataFrame(map(vars, judge_all(Scoreboard(results), claims)), columns=COLUMNS)
    write_table(Table("Claims", rows), Path(path))


def judge(board: Scoreboard, claim: Claim) -> Judgement:
    named = claim.paper, f"{claim.says} ({claim.where})", claim.published
    if not (cases := list(cases_of(claim, board))):
        reason = claim.why or f"This preset does not run what it needs of {listed(claim.experiments)}."
        return Judgement(*named, "", NOT_TESTABLE, reason)

    fair_protocol = FAIR_PROTOCOL[board.experiments[cases[0].experiment]["task"]]
    protocols = list(dict.fromkeys((claim.protocol, fair_protocol)))
    claim = _closest_to_published(board, claim, cases, protocols)
    cases = list(cases_of(claim, board))
    absent = [name for name in claim.experiments if not board.results.experiments(name)]
    unrun = [Outcome(None, gaps=(f"{name} (not in this preset)",)) for name in absent]
    outcomes = {protocol: together([Trial(claim, board, protocol).outcome(cases), *unrun]) for protocol in protocols}
    given, fair = outcomes[claim.protocol], outcomes[fair_protocol]

    if obstacle := given.shown and _obstacle(board, claim, cases):
        verdict, reason = NOT_TESTABLE, obstacle
    else:
        verdict, reason = _verdict(given, fair, CONDITIONS[claim.protocol], CONDITIONS[fair_protocol])
        deciding = fair if verdict == ONLY_WITH_LABELS else given
        if verdict != NOT_TESTABLE and claim.kind != "level" and deciding.within_noise:
            reason += " The two scores that decide it cannot be told apart over the seeds."
    measured = "; ".join(f"{CONDITIONS[name]}, {outcome.shown}" for name, outcome in outcomes.items() if outcome.shown)
    grounds = _grounds(board, claim, cases) if measured else ()
    return Judgement(*named, measured, verdict, " ".join([reason, *grounds]), verdict == HOLDS and fair.met is None)


def _verdict(given: Outcome, fair: Outcome, as_given: str, as_fair: str) -> tuple[str, str]:
    if given.met is None:
        so_far = f" No score contradicts it {as_given}." * bool(given.shown)
        missed = f" It is not met {as_fair}." * (fair.met is False)
        return NOT_TESTABLE, f"Not measured: {_gaps(given)}.{so_far}{missed}"
    if not given.met:
        return FAILS, f"Not met here {as_given}{f', though it is {as_fair}' * bool(fair.met)}."
    if fair.met is None:
        return HOLDS, f"Met {as_given}. Undecided {as_fair}, for want of {_gaps(fair)}."
    if fair.met:
        return HOLDS, f"Met {listed([as_given, as_fair])}."
    return ONLY_WITH_LABELS, f"Met {as_given}, but not {as_fair}."


def _gaps(outcome: Outcome) -> str:
    by_reason = defaultdict(list)
    for name, reason in (gap.split(" ", 1) for gap in outcome.gaps):
        by_reason[reason].append(name)
    return "; ".join(f"{listed(names)} {reason}" for reason, names in by_reason.items())


def _closest_to_published(board: Scoreboard, claim: Claim, cases: Sequence[Case], protocols: Sequence[str]) -> Claim:
    """The claim, of a method's variant with the published settings if that has every score that the method has."""

    def scored(method: str) -> set[tuple[Case, str]]:
        pairs = product(cases, protocols)
        return {(case, name) for case, name in pairs if not Trial(claim, board, name).score(case, method).gap}

    def chosen(method: str) -> str:
        variant = scored(method + AS_PUBLISHED)
        return method + AS_PUBLISHED if variant and variant >= scored(method) else method

    return replace(claim, methods=list(map(chosen, claim.methods)), rivals=list(map(chosen, claim.rivals)))


def _obstacle(board: Scoreboard, claim: Claim, cases: Sequence[Case]) -> str:
    """Why what was measured cannot decide the claim, or ""."""
    if claim.kind in ("reaches", "equals") and claim.data != "any":
        standings = ("paper", "simulated") if claim.data == "simulation" else ("paper",)
        for case in cases:
            if board.results.dataset(case.experiment)["standing"] not in standings or board.is_sampled(case.experiment):
                return "A printed value can be tested only on the paper's own data, whole."
    for method in (*claim.methods, *claim.rivals):
        required = method.removesuffix(AS_PUBLISHED) in claim.published_settings and method in board.methods
        if required and board.methods[method]["settings"] != "published":
            return f"The claim is about the published settings, which {method} did not have here."
    return ""


def _grounds(board: Scoreboard, claim: Claim, cases: Sequence[Case]) -> Iterator[str]:
    trial = Trial(claim, board, claim.protocol)

    def seeds(method: str) -> int:
        return max(len(trial.score(case, method).values) for case in cases)

    ran = list(filter(seeds, dict.fromkeys((*claim.methods, *claim.rivals, claim.baseline))))
    yield f"Tolerance: {claim.tolerance:g}."
    yield f"Data: {'; '.join(dict.fromkeys(board.data(case.experiment) for case in cases))}."
    if ran:
        most = max(map(seeds, ran))
        fewer = [f"{seeds(method)} for {method}" for method in ran if seeds(method) < most]
        yield f"{', '.join([counted(most, 'seed'), *fewer])}."
    if ports := [method for method in ran if board.methods[method]["origin"] == "port"]:
        yield f"Our ports, not the authors' code: {listed(ports)}."
    for method in ran:
        if (settings := board.methods[method]["settings"]) != "published":
            yield f"Settings of {method}: {settings}."
        elif method.endswith(AS_PUBLISHED):
            yield f"Judged by {method}, which has the published settings."
    if claim.kind == "best" and (controls := list(_controls_as_good(trial, cases))):
        yield f"Controls that do as well: {listed(controls)}."


def _controls_as_good(trial: Trial, cases: Sequence[Case]) -> Iterator[str]:
    def lead(case: Case, control: str) -> float:
        return measure(case.metric).sign * (trial.score(case, case.method).mean - trial.score(case, control).mean)

    for name, method in trial.board.methods.items():
        rival = trial.board.is_control(name) and not method["oracle"]
        if rival and all(lead(case, name) <= trial.claim.tolerance for case in cases):
            yield name
