"""Decide which of the given labels to use, and tell the user what became of the others."""

import logging
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from cellgauge.methods.contract import UNLABELLED, Problem
from cellgauge.methods.integration._groups import group_members
from cellgauge.methods.integration.imaae_robust.trust import judge_labels
from cellgauge.methods.integration.imaae_robust.vocabulary import shared_labels
from cellgauge.methods.vote import vote

NAMES_SHOWN = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Review:
    """The `labels` to match the sample's cells by, and what the output says of those given."""

    labels: np.ndarray
    columns: dict[str, np.ndarray]
    notes: dict[str, int]


def review_labels(
    problem: Problem, aligned: np.ndarray, uncorrected: np.ndarray, sample: np.ndarray, rng: np.random.Generator
) -> Review:
    """`aligned` was made without the labels. It may have merged a rare type that the `uncorrected` cells show."""
    given, known, directions = problem.labels, problem.labels != UNLABELLED, normalize(aligned)
    usable = shared_labels(directions[sample], problem.batches[sample], given[sample])
    unshared = np.zeros(len(given), dtype=bool)
    unshared[known] = ~usable[problem.batches[known], given[known]]
    verdict = judge_labels(
        normalize(np.hstack([directions, normalize(uncorrected)])), np.where(unshared, UNLABELLED, given), rng
    )
    distrusted = unshared | verdict.distrusted
    used = np.where(distrusted | (verdict.labels == UNLABELLED), UNLABELLED, given)

    if unshared.any():
        pairs = np.unique(np.column_stack([given, problem.batches])[unshared], axis=0)
        names = [f"{problem.label_names[label]!r} in {problem.batch_names[batch]}" for label, batch in pairs]
        log.warning(
            "Set aside the labels of %d cells, which name other cells than in the other batches, as wrong labels or "
            "clusters numbered for each sample do: %s.",
            unshared.sum(),
            ", ".join(names[:NAMES_SHOWN]) + (f" and {len(names) - NAMES_SHOWN} more" * (len(names) > NAMES_SHOWN)),
        )
    if count := verdict.distrusted.sum():
        log.warning("Set aside the labels of %d cells, which their expression does not bear out.", count)
    marked = "; obs['cellgauge_label_distrusted'] marks those set aside" * bool(distrusted.any())
    log.info("Used %d of %d labels to match cells across batches%s.", np.sum(used != UNLABELLED), known.sum(), marked)

    suggestions = np.array([*problem.label_names, ""], dtype=object)  # UNLABELLED indexes the last.
    columns = {
        "cellgauge_label_distrusted": distrusted,
        "cellgauge_label_suggested": suggestions[np.where(verdict.distrusted, verdict.labels, UNLABELLED)],
        "cellgauge_label_trust": np.where(known, verdict.trust * ~unshared, np.nan),
    }
    notes = {"distrusted_labels": int(distrusted.sum()), "used_labels": int(np.sum(used != UNLABELLED))}
    return Review(_completed(used[sample], uncorrected[sample], problem.batches[sample]), columns, notes)


def _completed(labels: np.ndarray, points: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """An unlabelled cell goes with its neighbours in its own batch, if most of the batch has labels."""
    for cells in group_members(batches):
        if np.mean(labels[cells] != UNLABELLED) > 0.5:
            labels[cells] = vote(points[cells], labels[cells])
    return labels
