"""The default metrics of scib-metrics but kBET, each from 0 to 1.

JAX compiles anew for every shape. BRAS has a shape for each type and k-means a long compilation, which together would
be most of the cost, so those two are computed here to the package's definitions.
"""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import NearestNeighbors

from cellgauge.errors import SkipError
from cellgauge.metrics.clustering import adjusted_rand, kmeans, mutual_information
from cellgauge.metrics.outcome import Outcome, attempt, undefined
from cellgauge.metrics.sampling import codes, groups

MOST_CELLS = 5000
LISI_NEIGHBOURS, GRAPH_NEIGHBOURS = 90, 15
BATCH_WEIGHT = 0.4
BATCH_PARTS = ("bras", "ilisi", "graph_connectivity", "pcr")
BIOLOGY_PARTS = ("isolated_labels", "nmi", "ari", "silhouette", "clisi")


def scib_parts(
    points: np.ndarray, before: np.ndarray, types: np.ndarray, batches: np.ndarray, seed: int = 0
) -> dict[str, Outcome]:
    """Each part by name. `before` holds the uncorrected components."""
    import scib_metrics

    # Shuffled, since the search breaks ties between identical points by their order.
    order = np.random.default_rng(seed).permutation(len(points))[:MOST_CELLS]
    points, before, types, batches = points[order], before[order], codes(types[order]), codes(batches[order])
    if len(order) < LISI_NEIGHBOURS or not types.any() or not batches.any():
        reason = f"scib-metrics needs {LISI_NEIGHBOURS} scored cells, two types and two batches"
        return dict.fromkeys(BATCH_PARTS + BIOLOGY_PARTS, undefined(reason))

    distances, indices = NearestNeighbors(n_neighbors=LISI_NEIGHBOURS).fit(points).kneighbors(points)
    neighbours = scib_metrics.nearest_neighbors.NeighborsResults(indices=indices, distances=distances)
    clusters = kmeans(points, types.max() + 1, seed)
    parts: dict[str, Callable[[], float]] = {
        "bras": lambda: bras(points, types, batches),
        "ilisi": lambda: scib_metrics.ilisi_knn(neighbours, batches),
        "graph_connectivity": lambda: scib_metrics.graph_connectivity(
            neighbours.subset_neighbors(GRAPH_NEIGHBOURS), types
        ),
        "pcr": lambda: scib_metrics.pcr_comparison(before, points, batches, categorical=True),
        "isolated_labels": lambda: scib_metrics.isolated_labels(points, types, batches),
        "nmi": lambda: mutual_information(types, clusters),
        "ari": lambda: adjusted_rand(types, clusters),
        "silhouette": lambda: scib_metrics.silhouette_label(points, types),
        "clisi": lambda: scib_metrics.clisi_knn(neighbours, types),
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PCR comparison score is negative")
        return {name: attempt(_finite, part) for name, part in parts.items()}


def scib_totals(parts: dict[str, Outcome]) -> dict[str, Outcome]:
    """`batch`, `biology` and `total`, unscaled. Each is undefined if any of its parts is."""

    def mean(names: tuple[str, ...]) -> float:
        for name in names:
            if parts[name]["reason"]:
                raise SkipError(f"{name}: {parts[name]['reason']}")
        return float(np.mean([parts[name]["value"] for name in names]))

    return {
        "batch": attempt(mean, BATCH_PARTS),
        "biology": attempt(mean, BIOLOGY_PARTS),
        "total": attempt(lambda: BATCH_WEIGHT * mean(BATCH_PARTS) + (1 - BATCH_WEIGHT) * mean(BIOLOGY_PARTS)),
    }


def bras(points: np.ndarray, types: np.ndarray, batches: np.ndarray) -> float:
    """The batch-removal-adapted silhouette: 1 − |s| within each type, by cosine distance to all other batches."""
    scores = []
    for members in groups(types):
        same = batches[members, None] == batches[members]
        sizes = same.sum(axis=1)
        if same.all() or sizes.max() == 1:
            continue
        distances = cosine_distances(points[members].astype(np.float64)).round(10)
        with np.errstate(invalid="ignore"):  # A lone cell, or a collapsed type, has a width of 0.
            own = distances.sum(axis=1, where=same) / (sizes - 1)
            other = distances.sum(axis=1, where=~same) / (len(members) - sizes)
            widths = np.nan_to_num((other - own) / np.maximum(own, other))
        scores.append(1 - np.abs(widths).mean())
    if not scores:
        raise SkipError("no type has cells to compare in two batches")
    return float(np.mean(scores))


def _finite(part: Callable[[], float]) -> float:
    value = float(part())
    if not np.isfinite(value):
        raise SkipError("scib-metrics gives no value for this embedding")
    return value
