"""The scIB benchmark's batch and biology scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding, types_and_batches, uncorrected, under_true_labels


def score(evidence: Evidence, *, protocols: Sequence[str] = ()) -> Iterator[Score]:
    """Under these `protocols` only, if any are named."""
    if protocols:
        evidence = replace(evidence, protocols=[one for one in evidence.protocols if one.name in protocols])
    if find_spec("scib_metrics") is None:
        raise SkipError("scib-metrics is not installed: it comes with the `comparators` extra")

    import jax

    from cellgauge.metrics.scib import scib_parts, scib_totals

    # Each kernel runs once, so optimising it costs more than it saves; and scoring holds no GPU.
    jax.config.update("jax_disable_most_optimizations", True)
    jax.config.update("jax_platforms", "cpu")
    arrays = embedding(evidence), uncorrected(evidence), *types_and_batches(evidence)

    def measure(cells: np.ndarray) -> Iterator[Score]:
        points, before, types, batches = (array[cells] for array in arrays)
        parts = scib_parts(points, before, types, batches, evidence.seed)
        for name, outcome in (scib_totals(parts) | parts).items():
            yield Score(f"scib_{name}", **outcome)

    yield from under_true_labels(evidence, measure)
