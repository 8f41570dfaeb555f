"""What an integration keeps and what it removes, and the two totals that rank it: with cell types and without."""

from collections.abc import Iterator, Mapping
from math import isnan, prod

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import dense
from cellgauge.metrics.outcome import Outcome, attempt, undefined
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.integration._cells import (
    conditions,
    embedding,
    measured_expression,
    types_and_batches,
    under_true_labels,
)

KEPT_WEIGHT = 0.6  # As in scIB.
GENES_WEIGHT = 0.1  # Small, so that corrected genes decide only between embeddings of like quality.


def score(evidence: Evidence) -> Iterator[Score]:
    from scipy import sparse

    from cellgauge.metrics import neighbourhoods
    from cellgauge.metrics.distortion import batch_effect_left
    from cellgauge.metrics.molecules import neighbour_gain
    from cellgauge.metrics.within_type import batch_mixing

    withheld, seed = evidence.truth.obsm, evidence.seed
    if "held_out" not in withheld:
        raise SkipError("the experiment holds out no molecules")
    points, (types, batches), condition = embedding(evidence), types_and_batches(evidence), conditions(evidence)
    across = neighbourhoods.nearest_in_other_batches(points, batches, seed)

    gains = {"molecule_gain": attempt(neighbour_gain, across, withheld["counts"], withheld["held_out"], batches, seed)}
    if "proteins" in withheld:
        proteins = sparse.csr_matrix(withheld["proteins"])
        gains["protein_gain"] = attempt(neighbour_gain, across, proteins, proteins, batches, seed)
    # Where each condition is one batch, only the batches are left to mix.
    if all(len(np.unique(batches[condition == name])) == 1 for name in np.unique(condition)):
        condition = np.full(len(batches), "")
    mixing = attempt(batch_mixing, points, condition, batches, seed)
    label_free = {**gains, "overall_mixing": mixing, "unlabelled_total": total([gains], mixing)}
    yield from (Score(name, **outcome) for name, outcome in label_free.items())

    if not (labelled := types != "").any():
        return
    clusterings = neighbourhoods.leiden(neighbourhoods.nearest(points, seed=seed), seed)
    strata = np.char.add(np.char.add(types, "\t"), condition)
    before = dense(measured_expression(evidence)[labelled])
    after = before if evidence.output.X is None else dense(evidence.output.X[labelled])
    left = attempt(batch_effect_left, after, before, strata[labelled], batches[labelled])
    yield Score("batch_left_in_genes", **left)

    def measure(cells: np.ndarray) -> Iterator[Score]:
        by_labels = {
            "transfer_f1": attempt(neighbourhoods.transfer_f1, across, types, batches, cells),
            "leiden_ari": attempt(neighbourhoods.best_ari, clusterings, types, condition, cells),
        }
        mixed = attempt(batch_mixing, points[cells], strata[cells], batches[cells], seed)
        parts = {**by_labels, "type_mixing": mixed, "integration_total": total([gains, by_labels], mixed, left)}
        return (Score(name, **outcome) for name, outcome in parts.items())

    yield from under_true_labels(evidence, measure)


def total(kept: list[Mapping[str, Outcome]], mixing: Outcome, left_in_genes: Outcome | None = None) -> Outcome:
    """A weighted geometric mean, so that no part can be bought with another. Each group of `kept` weighs the same."""
    for part in (*(part for group in kept for part in group.values()), mixing):
        if part["reason"]:
            return undefined(part["reason"])
    biology = _geometric_mean([_geometric_mean([part["value"] for part in group.values()]) for group in kept])
    removed = mixing["value"]
    if left_in_genes and not isnan(left_in_genes["value"]):
        removed *= 1 - GENES_WEIGHT * min(1.0, left_in_genes["value"])
    return {"value": biology**KEPT_WEIGHT * removed ** (1 - KEPT_WEIGHT), "reason": ""}


def _geometric_mean(values: list[float]) -> float:
    return prod(max(value, 0.0) for value in values) ** (1 / len(values))
