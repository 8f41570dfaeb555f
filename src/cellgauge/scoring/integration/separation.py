"""How well two similar types stay apart, where a method might wrongly merge them."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellgauge.metrics.labels import two_types
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding, types_and_batches


def score(evidence: Evidence, *, types: Sequence[str] = ()) -> Iterator[Score]:
    from cellgauge.metrics.clustering import silhouette
    from cellgauge.metrics.separation import vote_accuracy

    two_types(types_and_batches(evidence)[0], types)
    for protocol in evidence.protocols:
        cells = protocol.scored & np.isin(protocol.labels, types)
        points, first = embedding(evidence)[cells], protocol.labels[cells] == types[0]
        for name, metric in (("separation_asw", silhouette), ("separation_accuracy", vote_accuracy)):
            yield Score(name, protocol=protocol.name, **attempt(metric, points, first, evidence.seed))
