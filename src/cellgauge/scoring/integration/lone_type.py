"""Whether a type that one batch alone has stays apart from the other cells."""

from collections.abc import Iterator

from cellgauge.errors import SkipError
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics.neighbourhoods import nearest, purity

    if "lone" not in evidence.truth.obs:
        raise SkipError("the experiment plants no type of one batch")
    neighbours = nearest(embedding(evidence), seed=evidence.seed)
    yield Score("lone_type_purity", **attempt(purity, neighbours, evidence.truth.obs["lone"].to_numpy(dtype=bool)))
