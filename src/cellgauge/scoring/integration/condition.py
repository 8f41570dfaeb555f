"""How much of a condition survives, whether the dataset's own or a planted one. No method is told the condition."""

from collections.abc import Iterator

from cellgauge.errors import SkipError
from cellgauge.matrices import dense
from cellgauge.metrics.condition import condition_kept
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import (
    comparable_embeddings,
    conditions,
    measured_expression,
    types_and_batches,
)


def score(evidence: Evidence) -> Iterator[Score]:
    if "condition" not in evidence.truth.obs:
        raise SkipError("the dataset has no condition_key")
    # Unlabelled cells count as one more type, so that data with no labels is scored as a whole.
    labels = *types_and_batches(evidence), conditions(evidence)
    yield Score("condition_kept", **attempt(condition_kept, *comparable_embeddings(evidence), *labels))
    if evidence.output.X is not None:
        genes = dense(evidence.output.X), dense(measured_expression(evidence))
        yield Score("condition_kept_in_genes", **attempt(condition_kept, *genes, *labels))
