"""How often imputation makes a gene differ between two types, after shuffling had made sure that it did not."""

from collections.abc import Iterator

from cellgauge.errors import SkipError
from cellgauge.metrics.labels import two_types
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.imputation._cells import log_output, true_types


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics.differential import share_called

    if "permuted" not in evidence.truth.var:
        raise SkipError("the experiment permutes no genes")
    permuted = evidence.truth.var["permuted"].to_numpy(dtype=bool)
    sides = two_types(true_types(evidence), evidence.truth.uns["pair"])
    yield Score("false_signal", **attempt(share_called, *(log_output(evidence, side, permuted) for side in sides)))
