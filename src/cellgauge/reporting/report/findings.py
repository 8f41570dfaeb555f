"""What to conclude, in sentences that are all computed from the rankings and the verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cellgauge.reporting.claims.verdicts import NOT_TESTABLE, VERDICTS, Judgement
from cellgauge.reporting.measures import measure
from cellgauge.reporting.rankings import KINDS, Place, Ranking, place_of
from cellgauge.reporting.scoreboard import Scoreboard
from cellgauge.reporting.wording import CONDITIONS, counted, listed, number

PAPERS_METHODS = ("imaae", "scmultigan")
# The papers' own clustering scores, on which the protocols can be set side by side.
LABEL_SCORES = {"integration": "ari_type", "clusters": "sc3_ari"}


@dataclass(frozen=True)
class Finding:
    title: str
    sentences: Sequence[str]
    data: str


def findings(board: Scoreboard, rankings: Sequence[Ranking]) -> Iterator[Finding]:
    """For each kind of experiment, what its broadest rankings say."""
    for name, kind in KINDS.items():
        views: dict[tuple[str, str], Ranking] = {}
        for ranking in rankings:
            if ranking.kind == name and ranking.scored:
                views.setdefault((ranking.view, ranking.protocol), ranking)
        papers, fair, leakage = (
            next((ranking for ranking in views.values() if ranking.view == view), None)
            for view in ("papers", "fair", "leakage")
        )
        shown = [ranking for ranking in (papers, fair) if ranking]
        if not shown:
            continue
        sentences = [*(_leader(board, ranking) for ranking in shown), *_papers_methods(shown)]
        if name in LABEL_SCORES:
            sentences += _label_gaps(board, shown[0], LABEL_SCORES[name])
        if leakage:
            sentences += _leaks(board, leakage)
        data = dict.fromkeys(board.data(member) for ranking in shown for member in ranking.members)
        yield Finding(kind.title, sentences, "; ".join(data))


def tallies(judgements: Sequence[Judgement]) -> dict[str, dict[str, int]]:
    """For each paper, how many claims got each verdict."""
    counts = Counter((judgement.paper, judgement.verdict) for judgement in judgements)
    return {paper: {verdict: counts[paper, verdict] for verdict in VERDICTS} for paper, _ in counts}


def limits(board: Scoreboard, judgements: Sequence[Judgement]) -> Iterator[str]:
    """What a reader must know before quoting any of it."""
    other = [e for e in board.experiments if board.results.dataset(e)["standing"] != "paper" or board.is_sampled(e)]
    if other:
        share = f"{len(other)} of {counted(len(board.experiments), 'experiment')}"
        yield f"In {share}, the data are not all of a paper's own, so few printed values can be tested there."
    for method in PAPERS_METHODS:
        if method in board.methods and (settings := board.methods[method]["settings"]) != "published":
            yield f"{method} is our port, and does not have the published settings here: {settings}."
    if untried := sum(judgement.untried for judgement in judgements):
        yield f"Of the claims that hold, {untried} could be decided under the paper's protocol only."
    if any(judgement.verdict == NOT_TESTABLE for judgement in judgements):
        yield "The counts of verdicts are no grade: where a rival did not run, a claim can fail but cannot hold."
    statuses = board.results.runs["status"].value_counts()
    if lost := [f"{count} {status}" for status, count in statuses.items() if status != "ok"]:
        yield f"Of {counted(statuses.sum(), 'planned run')}, these gave no result: {listed(lost)}."


def _leader(board: Scoreboard, ranking: Ranking) -> str:
    first = ranking.scored[0]
    view = "Under the papers' protocol" if ranking.view == "papers" else CONDITIONS[ranking.protocol].capitalize()
    score = f"{measure(ranking.measure).label} {number(first.score)}"
    role = "which is the true counts" if board.methods[first.method]["oracle"] else "a control"
    name = f"{first.method}, {role}," if first.control else first.method
    sentence = f"{view}, {name} comes first of {len(ranking.scored)} ({score})."
    if tied := ranking.rivals(first, False):
        opening = "Two runs are too few to tell it" if len(first.pairs) == 2 else "It cannot be told"
        sentence += f" {opening} from {listed(rival.method for rival in tied)}."
    if unknown := ranking.rivals(first, None):
        rivals = listed(rival.method for rival in unknown)
        sentence += f" With one seed, it is not known whether it differs from {rivals}."
    methods = [place for place in ranking.scored if not place.control and not place.failures]
    if first.control and methods:
        sentence += f" The best method proper is {methods[0].method} ({number(methods[0].score)})."
    if failing := [place for place in ranking.scored if place.failures and not place.control]:
        faults = "; ".join(f"{place.method} ({', '.join(place.failed_guards)})" for place in failing)
        sentence += f" {'These fail' if methods else 'Every method fails'} a guard: {faults}."
    if absent := [place.method for place in ranking.unscored if not place.control]:
        sentence += f" Unranked, for want of a score: {listed(absent)}."
    return sentence


def _papers_methods(rankings: Sequence[Ranking]) -> Iterator[str]:
    def standing(ranking: Ranking, place: Place) -> str:
        rank = "unranked" if place.note else f"number {ranking.rank(place)} of {len(ranking.scored)}"
        return f"{rank} {CONDITIONS[ranking.protocol]}"

    for method in PAPERS_METHODS:
        if places := [standing(ranking, p) for ranking in rankings for p in ranking.places if p.method == method]:
            yield f"{method} is {listed(places)}."


def _label_gaps(board: Scoreboard, ranking: Ranking, metric: str) -> Iterator[str]:
    """One score on the same experiments, so that only the labels differ."""
    for method in filter(board.methods.__contains__, PAPERS_METHODS):
        protocols = ("all", "hidden", "spoiled", "none")
        places = {protocol: place_of(board, ranking.members, method, protocol, metric) for protocol in protocols}
        scores = [f"{number(place.score)} {CONDITIONS[name]}" for name, place in places.items() if not place.note]
        if len(scores) > 1:
            yield f"The {measure(metric).label} of {method} is {listed(scores)}."


def _leaks(board: Scoreboard, ranking: Ranking) -> Iterator[str]:
    users = [place for place in ranking.scored if board.uses_labels(place.method) and not place.control]
    if users:
        scores = listed(f"{place.method} {number(place.score)}" for place in users)
        label = measure(ranking.measure).label
        yield f"Leakage, as the {label} against shuffled labels that the method was given (chance is 0): {scores}."
