"""Scores that need no cell types: mixing over all cells, and the distances kept within each batch.

Where batches differ in their types, full mixing is wrong, and these scores cannot see that.
"""

from collections.abc import Iterator

import numpy as np

from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding, types_and_batches, uncorrected


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics.within_type import batch_mixing, distance_correlation

    _, batches = types_and_batches(evidence)
    after, before, as_one_type = embedding(evidence), uncorrected(evidence), np.zeros(len(batches))
    yield Score("overall_mixing", **attempt(batch_mixing, after, as_one_type, batches, evidence.seed))
    yield Score("structure_kept", **attempt(distance_correlation, after, before, as_one_type, batches, evidence.seed))
