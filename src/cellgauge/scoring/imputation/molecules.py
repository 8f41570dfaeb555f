"""How well the output predicts the molecules that were held out."""

from collections.abc import Iterator

from cellgauge.errors import SkipError
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics.molecules import likelihood_gain, openproblems_mse

    if "held_out" not in evidence.truth.layers:
        raise SkipError("the experiment holds out no molecules")
    counts = evidence.output.X, evidence.problem.X, evidence.truth.layers["held_out"]
    yield Score("likelihood_gain", **attempt(likelihood_gain, *counts, evidence.seed))
    yield Score("openproblems_mse", **attempt(openproblems_mse, *counts))
