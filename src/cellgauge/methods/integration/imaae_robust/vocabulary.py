"""Whether a label means the same in each batch. Clusters numbered for each sample apart do not."""

import numpy as np

from cellgauge.methods.contract import UNLABELLED
from cellgauge.methods.integration._groups import group_members
from cellgauge.methods.integration.imaae_robust.sample import nearest

LEAST_AGREEMENT = 0.25
LEAST_CONFIRMED_SHARE = 0.6
SMALLEST_TELLING_GROUP = 5


def shared_labels(points: np.ndarray, batches: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Batches × labels: which can be used to match cells, judged in an alignment that was made without labels.

    A batch's label is confirmed if its cells' nearest cells in other batches often have it too. If too few of a batch's
    labels are, their agreement may be chance, and none is used. Otherwise one that no other batch has is believed.
    """
    known = np.flatnonzero(labels != UNLABELLED)
    points, batches, labels = points[known], batches[known], labels[known]
    usable = np.ones((batches.max() + 1, labels.max() + 1), dtype=bool)
    for cells in group_members(batches):
        batch = batches[cells[0]]
        if len(others := np.flatnonzero(batches != batch)):
            own, met = labels[cells], labels[others[nearest(points[cells], points[others])]]
            sizes, agreeing = (np.bincount(own, weights, usable.shape[1]) for weights in (None, own == met))
            confirmed, elsewhere = agreeing >= LEAST_AGREEMENT * sizes, np.isin(np.arange(len(sizes)), labels[others])
            telling = elsewhere & (sizes >= min(SMALLEST_TELLING_GROUP, sizes.max()))
            believed = telling.any() and confirmed[telling].mean() >= LEAST_CONFIRMED_SHARE
            usable[batch] = believed & (confirmed | ~elsewhere)
    return usable
