"""The IMAAE paper's nine scores, on the types present in every batch; and ARI and NMI on all types."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.metrics.labels import distinct, shared_types
from cellgauge.metrics.outcome import attempt, undefined
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import embedding, types_and_batches


def score(evidence: Evidence) -> Iterator[Score]:
    from cellgauge.metrics import clustering

    points = embedding(evidence)
    types, batches = types_and_batches(evidence)
    shared = shared_types(types, batches)
    in_shared, everyone = np.isin(types, shared), np.ones(len(types), dtype=bool)
    type_count, batch_count = len(distinct(types)), len(np.unique(batches))
    agreements = {"ari": clustering.adjusted_rand, "nmi": clustering.mutual_information}

    @cache
    def clusters(mask: bytes, k: int) -> np.ndarray:
        fitted = np.frombuffer(mask, dtype=bool)
        if not 2 <= k <= fitted.sum():
            raise SkipError(f"{fitted.sum()} cells cannot be compared in {k} group(s)")
        assigned = np.full(len(fitted), -1)
        assigned[fitted] = clustering.kmeans(points[fitted], k, evidence.seed)
        return assigned

    def measure(name: str, labels: np.ndarray, scored: np.ndarray, fitted: np.ndarray, k: int) -> float:
        cells = scored & fitted
        if name == "asw":
            return clustering.silhouette(points[cells], labels[cells], evidence.seed)
        return agreements[name](labels[cells], clusters(fitted.tobytes(), k)[cells])

    for protocol in evidence.protocols:
        for name in ("asw", *agreements):
            if len(shared) < 2:
                by_batch = by_type = undefined("fewer than two cell types are present in every batch")
            else:
                by_batch = attempt(measure, name, batches, protocol.scored, in_shared, batch_count)
                by_type = attempt(measure, name, protocol.labels, protocol.scored, in_shared, len(shared))
            reason = by_batch["reason"] or by_type["reason"]
            f1 = (
                undefined(reason) if reason else attempt(clustering.integration_f1, by_batch["value"], by_type["value"])
            )
            for part, outcome in (("batch", by_batch), ("type", by_type), ("f1", f1)):
                yield Score(f"{name}_{part}", protocol=protocol.name, **outcome)
        for name in agreements:
            outcome = attempt(measure, name, protocol.labels, protocol.scored, everyone, type_count)
            yield Score(f"{name}_all_types", protocol=protocol.name, **outcome)
