"""Stand-ins for types where labels are missing: communities of the neighbour graph."""

import numpy as np

from cellgauge.methods.contract import UNLABELLED
from cellgauge.methods.integration._groups import group_members
from cellgauge.methods.integration._views import nearest

MOST_LANDMARKS = 5000
NEIGHBOURS = 15
RESOLUTION = 0.8
LEAST_LABELLED = 0.1
WITNESSES = 10
CHANCE_OF_A_GAP = 0.002


def find_communities(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Louvain's communities of a sample of the cells. Every cell joins that of its nearest cell in the sample."""
    import networkx
    from sklearn.neighbors import NearestNeighbors

    landmarks = points[rng.permutation(len(points))[:MOST_LANDMARKS]]
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(landmarks) - 1)).fit(landmarks)
    graph = networkx.from_scipy_sparse_array(search.kneighbors_graph())
    found = networkx.community.louvain_communities(graph, resolution=RESOLUTION, seed=int(rng.integers(2**31)))
    communities = np.empty(len(landmarks), dtype=np.int64)
    for number, members in enumerate(found):
        communities[list(members)] = number
    return communities[nearest(points, landmarks)]


def in_unlabelled_communities(communities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Marks the unlabelled cells of communities that have almost no labels, compared with the data as a whole."""
    known = labels != UNLABELLED
    shares = np.bincount(communities, known)[communities] / np.bincount(communities)[communities]
    return ~known & (shares <= LEAST_LABELLED * known.mean())


def in_label_gaps(points: np.ndarray, batches: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Marks the unlabelled cells in a part of their batch that has too few labels to be chance.

    The `points` are uncorrected, since alignment may already have merged a type that one batch has into another.
    """
    from scipy.stats import binom
    from sklearn.neighbors import NearestNeighbors

    known, marked = labels != UNLABELLED, np.zeros(len(labels), dtype=bool)
    for members in group_members(batches):
        if len(members) <= WITNESSES or known[members].all() or not known[members].any():
            continue
        cells = rng.permutation(members)
        search = NearestNeighbors(n_neighbors=WITNESSES + 1).fit(points[cells[:MOST_LANDMARKS]])
        near = search.kneighbors(points[cells[:MOST_LANDMARKS]], return_distance=False)[:, 1:]
        bare = binom.cdf(known[cells][near].sum(axis=1), WITNESSES, known[cells].mean()) < CHANCE_OF_A_GAP
        # A lone cell can be in a gap by chance, and one at a gap's edge has labelled neighbours.
        landmarks, others = np.split(cells, [MOST_LANDMARKS])
        marked[landmarks] = bare[near].mean(axis=1) >= 0.5
        if len(others := others[~known[others]]) and marked[landmarks].any():
            marked[others] = marked[landmarks[nearest(points[others], points[landmarks])]]
    return marked & ~known
