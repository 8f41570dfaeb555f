"""Try a claim under one protocol. A case is met, missed or, for want of a score, open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cellgauge.reporting.claims.claim import Case, Claim
from cellgauge.reporting.differences import told_apart
from cellgauge.reporting.measures import measure
from cellgauge.reporting.scoreboard import Measured, Scoreboard
from cellgauge.reporting.wording import listed, number

ROUNDING = 1e-9

# The room that a method's lead over one rival leaves, at a tolerance. A claim is met where it is not negative.
ROOM: dict[str, Callable[[float, float], float]] = {
    "best": lambda lead, tolerance: lead + tolerance + ROUNDING,
    "beats": lambda lead, tolerance: lead - tolerance - ROUNDING,
    "level": lambda lead, tolerance: tolerance - abs(lead) + ROUNDING,
}


@dataclass(frozen=True)
class Outcome:
    """`met` is None where it is open. `shown` is the measurement that decides, and `gaps` what was not measured."""

    met: bool | None
    shown: str = ""
    gaps: tuple[str, ...] = ()
    room: float = float("inf")
    within_noise: bool = False


@dataclass(frozen=True)
class Trial:
    claim: Claim
    board: Scoreboard
    protocol: str

    def outcome(self, cases: Sequence[Case]) -> Outcome:
        if self.claim.kind == "only":
            return self._only(cases)
        judge = self._ordering if self.claim.kind in ROOM else self._value
        outcomes = [judge(case) for case in cases]
        whole, measured = together(outcomes, self.claim.exceptions), sum(bool(each.shown) for each in outcomes)
        if measured < 2:
            return whole
        missed = sum(each.room < 0 for each in outcomes)
        tally = f"the worst of {measured} cases, {missed} missed" if missed else f"the closest of {measured} cases"
        return replace(whole, shown=f"{whole.shown} ({tally})")

    def score(self, case: Case, method: str) -> Measured:
        return self.board.of(case.experiment, method, self.protocol, case.metric, case.group)

    def _ordering(self, case: Case) -> Outcome:
        return together([self._duel(case, rival, self.claim.kind) for rival in self.claim.rivals])

    def _duel(self, case: Case, rival: str, kind: str) -> Outcome:
        if gaps := self._gaps(case, case.method, rival):
            return Outcome(None, gaps=gaps)
        ours, theirs = self.score(case, case.method), self.score(case, rival)
        room = ROOM[kind](measure(case.metric).sign * (ours.mean - theirs.mean), self.claim.tolerance)
        shown = f"{self._name(case)}: {case.method} {number(ours.mean)}, {rival} {number(theirs.mean)}"
        return Outcome(room >= 0, shown, room=room, within_noise=told_apart(ours.values, theirs.values) is False)

    def _value(self, case: Case) -> Outcome:
        claim = self.claim
        if gaps := self._gaps(case, case.method, *filter(None, [claim.baseline])):
            return Outcome(None, gaps=gaps)
        value = self.score(case, case.method).mean
        shown = f"{self._name(case)}: {case.method} {number(value)}"
        if claim.baseline:
            before = self.score(case, claim.baseline).mean
            if not before:
                return Outcome(None, gaps=(f"{claim.baseline} (a gain over 0 is undefined)",))
            value = (value - before) / abs(before)
            shown += f", {claim.baseline} {number(before)}, a change of {value:+.1%}"
        lead = measure(case.metric).sign * (value - claim.value)
        room = ROOM["best" if claim.kind == "reaches" else "level"](lead, claim.tolerance)
        return Outcome(room >= 0, shown, room=room)

    def _only(self, cases: Sequence[Case]) -> Outcome:
        def improves(method: str) -> Outcome:
            return together([self._duel(replace(case, method=method), self.claim.baseline, "beats") for case in cases])

        own = together([improves(method) for method in self.claim.methods])
        rivals = {rival: improves(rival) for rival in self.claim.rivals}
        if own.met and (also := [rival for rival, outcome in rivals.items() if outcome.met]):
            return Outcome(False, f"{own.shown}; every case is improved by {listed(also)} too")
        return together([own, *(Outcome(None, gaps=each.gaps) for each in rivals.values() if each.met is None)])

    def _gaps(self, case: Case, *methods: str) -> tuple[str, ...]:
        return tuple(f"{method} ({gap})" for method in methods if (gap := self.score(case, method).gap))

    def _name(self, case: Case) -> str:
        experiment = self.board.experiments[case.experiment]["stands_for"] * (len(self.claim.experiments) > 1)
        return ", ".join(filter(None, (measure(case.metric).label, experiment, case.group)))


def together(outcomes: Sequence[Outcome], exceptions: int = 0) -> Outcome:
    """Missed once more than `exceptions` are, and open while the open ones could still bring that about."""
    missed, undecided = (sum(outcome.met is state for outcome in outcomes) for state in (False, None))
    met = False if missed > exceptions else None if missed + undecided > exceptions else True
    gaps = tuple(dict.fromkeys(gap for outcome in outcomes for gap in outcome.gaps))
    return replace(min(outcomes, key=lambda outcome: outcome.room), met=met, gaps=gaps)
