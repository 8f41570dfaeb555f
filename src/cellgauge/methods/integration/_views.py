"""Harmony's alignment at a cost that stops growing: it is found for a sample, and each other cell moves as its like."""

from dataclasses import dataclass

import numpy as np

from cellgauge.matrices import Matrix, fitted_sample, small_blocks
from cellgauge.methods.contract import Context
from cellgauge.methods.integration import harmony
from cellgauge.methods.integration._groups import group_members

LEAST_OF_A_BATCH, LEAST_OF_A_LABEL = 200, 50


@dataclass(frozen=True)
class Aligner:
    """`sample` has the cells that Harmony sees, and `guides` the place in it of each cell's nearest of its batch."""

    batches: np.ndarray
    sample: np.ndarray
    guides: np.ndarray

    def align(self, components: np.ndarray, context: Context) -> np.ndarray:
        before = components[self.sample]
        after = harmony.align(before, self.batches[self.sample], context).embedding
        assert after is not None
        return after if len(after) == len(components) else components + (after - before)[self.guides]


def choose_guides(
    components: np.ndarray, batches: np.ndarray, labels: np.ndarray, most: int, rng: np.random.Generator
) -> Aligner:
    """A random `most` cells, and more where that leaves a batch or a label with few."""
    if len(batches) <= most:
        return Aligner(batches, np.arange(len(batches)), np.arange(len(batches)))
    order = rng.permutation(len(batches))
    parts = [order[:most]]
    for codes, least in ((batches, LEAST_OF_A_BATCH), (labels, LEAST_OF_A_LABEL)):
        parts += [order[places[:least]] for places in group_members(codes[order])]
    sample = np.unique(np.concatenate(parts))
    guides = np.empty(len(batches), dtype=np.int64)
    for cells, places in zip(group_members(batches), group_members(batches[sample]), strict=True):
        guides[cells] = places[nearest(components[cells], components[sample[places]])]
    return Aligner(batches, sample, guides)


def nearest(points: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Each point's nearest candidate. In float32 this is several times as fast as scikit-learn's search."""
    halves = np.square(candidates).sum(axis=1) / 2
    blocks = small_blocks(len(points), len(candidates))
    return np.concatenate([(points[rows] @ candidates.T - halves).argmax(axis=1) for rows in blocks])


def evening_weights(matrix: Matrix) -> np.ndarray:
    """One over the root of each gene's standard deviation, so that faint markers count for more."""
    from sklearn.preprocessing import StandardScaler

    deviations = np.sqrt(StandardScaler(with_mean=False).fit(fitted_sample(matrix)).var_)
    return ((deviations + 0.01) ** -0.5).astype(np.float32)


def directions(*views: np.ndarray) -> np.ndarray:
    """The views side by side, in which each cell has length 1 and each view an equal share of it."""
    from sklearn.preprocessing import normalize

    return normalize(np.hstack([normalize(view) for view in views]), copy=False)
