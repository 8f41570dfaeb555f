"""What a correction did to cells that it should have left alone, and what it left of the batch effect."""

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.metrics.clustering import kmeans
from cellgauge.metrics.neighbourhoods import nearest
from cellgauge.metrics.sampling import groups

SMALLEST_GROUP = 4
CELLS_A_NEIGHBOURHOOD, MOST_NEIGHBOURHOODS = 25, 100
SPREAD_NEIGHBOUR = 3
TINY = 1e-12


def within_groups(values: np.ndarray, *labellings: np.ndarray) -> np.ndarray:
    """Each cell's values less the mean of its group."""
    deviations = values.astype(np.float64)
    for cells in groups(*labellings):
        deviations[cells] -= deviations[cells].mean(axis=0)
    return deviations


def in_common_unit(points: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """An embedding has no unit. Here the cells lie at a root mean square distance of 1 from their batch's mean."""
    return points / max(TINY, np.sqrt(np.square(within_groups(points, batches)).sum(axis=1).mean()))


def gene_variance_kept(after: np.ndarray, before: np.ndarray, types: np.ndarray) -> float:
    """The genes' variance within types, over that before."""
    return float(
        np.square(within_groups(after, types)).sum() / max(TINY, np.square(within_groups(before, types)).sum())
    )


def gene_correlation(after: np.ndarray, before: np.ndarray, types: np.ndarray) -> float:
    """The median over genes of the correlation with the input, within types. A gene made constant scores 0."""
    now, then = within_groups(after, types), within_groups(before, types)
    varied = then.any(axis=0)
    if not varied.any():
        raise SkipError("no gene varies within a type")
    lengths = np.linalg.norm(now, axis=0) * np.linalg.norm(then, axis=0)
    return float(np.median(((now * then).sum(axis=0) / lengths.clip(min=TINY))[varied]))


def local_spread(points: np.ndarray) -> float:
    """The median distance between neighbouring cells. Shrinking towards clusters of any size lowers it."""
    return float(np.median(np.linalg.norm(points[nearest(points, SPREAD_NEIGHBOUR)[:, -1]] - points, axis=1)))


def local_order(points: np.ndarray, before: np.ndarray, types: np.ndarray, seed: int = 0) -> float:
    """Whether cells that lie on one side of a neighbourhood were alike before: 0 if they were shuffled, at most 1.

    It is the correlation of the two sides' cosines between cells, around the centres of small clusters of one type.
    """
    clusters = kmeans(points, int(np.clip(len(points) // CELLS_A_NEIGHBOURHOOD, 1, MOST_NEIGHBOURHOODS)), seed)
    members = [cells for cells in groups(clusters, types) if len(cells) >= SMALLEST_GROUP]
    if not members:
        raise SkipError(f"no {SMALLEST_GROUP} neighbouring cells are of one type")
    now, then = (np.concatenate([_cosines(side[cells]) for cells in members]) for side in (points, before))
    return float(now @ then / max(TINY, np.linalg.norm(now) * np.linalg.norm(then)))


def batch_effect_left(after: np.ndarray, before: np.ndarray, types: np.ndarray, batches: np.ndarray) -> float:
    """The variance between the batches' means of a type, beyond sampling noise, over that before.

    It is an absolute value, since means that agree better than sampling allows have been overfitted.
    """
    effect, noise = _between_batches(before, types, batches)
    if effect <= noise:
        raise SkipError("before correction, the batches of a type differ little more than samples of one batch would")
    return abs(_between_batches(after, types, batches)[0]) / effect


def _cosines(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0, dtype=np.float64)
    directions = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=TINY)
    cosines = (directions @ directions.T)[np.triu_indices(len(points), 1)]
    return cosines - cosines.mean()


def _between_batches(values: np.ndarray, types: np.ndarray, batches: np.ndarray) -> tuple[float, float]:
    """The sum of squares between the batches of a type beyond sampling noise, and how far chance could take it."""
    between = noise = comparisons = 0.0
    for members in groups(types):
        parts = [values[members[rows]] for rows in groups(batches[members]) if len(rows) >= SMALLEST_GROUP]
        if len(parts) > 1:
            sizes = np.array(list(map(len, parts)))
            comparisons += len(parts) - 1
            means = np.stack([part.mean(axis=0, dtype=np.float64) for part in parts])
            between += sizes @ np.square(means - np.average(means, axis=0, weights=sizes)).sum(axis=1)
            noise += (1 - sizes / sizes.sum()) @ [part.var(axis=0, ddof=1, dtype=np.float64).sum() for part in parts]
    return float(between - noise), float(noise / np.sqrt(max(1, comparisons)))
