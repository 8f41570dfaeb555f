"""What the integration scorers read from the evidence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import Matrix, to_log
from cellgauge.metrics.labels import as_text
from cellgauge.scoring.contract import Evidence, Score


def embedding(evidence: Evidence) -> np.ndarray:
    return np.asarray(evidence.output.obsm["X_integrated"])


def uncorrected(evidence: Evidence) -> np.ndarray:
    return np.asarray(evidence.problem.obsm["X_pca"])


def comparable_embeddings(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """The method's embedding, and as many components of all the uncorrected genes, in one unit."""
    from cellgauge.metrics.distortion import in_common_unit

    after, batches = embedding(evidence), types_and_batches(evidence)[1]
    before = np.asarray(evidence.truth.obsm["X_all_genes"])[:, : after.shape[1]]
    return in_common_unit(after, batches), in_common_unit(before, batches)


def measured_expression(evidence: Evidence) -> Matrix:
    return to_log(evidence.problem.X, evidence.problem.obs["size_factor"].to_numpy())


def expression(evidence: Evidence) -> Matrix:
    if evidence.output.X is None:
        raise SkipError("the method gives an embedding, and no expression")
    return evidence.output.X


def types_and_batches(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    return as_text(evidence.truth.obs["celltype"]), as_text(evidence.truth.obs["batch"])


def conditions(evidence: Evidence) -> np.ndarray:
    cells = evidence.truth.obs
    return as_text(cells["condition"]) if "condition" in cells else np.full(len(cells), "")


def under_true_labels(evidence: Evidence, measure: Callable[[np.ndarray], Iterable[Score]]) -> Iterator[Score]:
    """`measure` of each protocol's scored cells, but for `random`. Protocols that score the same cells share a call."""
    measured: dict[bytes, list[Score]] = {}
    for protocol in evidence.protocols:
        if protocol.name == "random":
            continue
        key = protocol.scored.tobytes()
        if key not in measured:
            measured[key] = list(measure(protocol.scored))
        for score in measured[key]:
            yield replace(score, protocol=protocol.name)
