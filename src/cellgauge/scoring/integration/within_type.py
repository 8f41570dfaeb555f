"""Batch mixing within each true type, and what is kept of the differences between its cells."""

from collections.abc import Iterator

import numpy as np

from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding, types_and_batches, uncorrected, under_true_labels


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics.within_type import batch_mixing, distance_correlation, variance_kept

    types, batches = types_and_batches(evidence)

    def measure(cells: np.ndarray) -> Iterator[Score]:
        after, before = embedding(evidence)[cells], uncorrected(evidence)[cells]
        labels = types[cells], batches[cells]
        yield Score("batch_mixing", **attempt(batch_mixing, after, *labels, evidence.seed))
        yield Score("distance_correlation", **attempt(distance_correlation, after, before, *labels, evidence.seed))
        yield Score("variance_kept", **attempt(variance_kept, after, before, *labels))

    yield from under_true_labels(evidence, measure)
