"""What a method did to one sample that was dealt at random into two batches, with labels that cut a population."""

from collections.abc import Iterator

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import dense
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import comparable_embeddings, measured_expression


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics import distortion
    from cellgauge.metrics.clustering import silhouette

    cells = evidence.truth.obs
    if "cut" not in cells:
        raise SkipError("the experiment splits no sample")
    (after, before), populations = comparable_embeddings(evidence), cells["population"].to_numpy(dtype=str)
    yield Score("split_spread", distortion.local_spread(after) / max(distortion.TINY, distortion.local_spread(before)))
    yield Score("split_order", **attempt(distortion.local_order, after, before, populations, evidence.seed))
    if evidence.output.X is not None:
        genes = dense(evidence.output.X), dense(measured_expression(evidence)), populations
        yield Score("split_variance", distortion.gene_variance_kept(*genes))
        yield Score("split_correlation", **attempt(distortion.gene_correlation, *genes))

    cut = cells["cut"].to_numpy() != 0

    def over_control(points: np.ndarray) -> float:
        # Any cut looks cleaner in an embedding of fewer dimensions. The control cut takes that out.
        given, control = (silhouette(points[cut], cells[name].to_numpy()[cut]) for name in ("cut", "control_cut"))
        return given - control

    yield Score("cut_gain", **attempt(lambda: over_control(after) - over_control(before)))
