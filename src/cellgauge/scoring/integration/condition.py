"""How much of the dataset's biological condition survives. No method is told the condition."""

from collections.abc import Iterator

from cellgauge.errors import SkipError
from cellgauge.metrics.condition import condition_kept
from cellgauge.metrics.labels import as_text
from cellgauge.metrics.outcome import attempt
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding, types_and_batches, uncorrected


def score(evidence: Evidence) -> Iterator[Score]:
    if "condition" not in evidence.truth.obs:
        raise SkipError("the dataset has no condition_key")
    # Unlabelled cells count as one more type, so that data with no labels is scored as a whole.
    labels = *types_and_batches(evidence), as_text(evidence.truth.obs["condition"])
    yield Score("condition_kept", **attempt(condition_kept, embedding(evidence), uncorrected(evidence), *labels))
