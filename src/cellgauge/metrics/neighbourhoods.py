"""Scores of an embedding's nearest neighbours, which do not move when it is scaled, shifted or turned."""

import random

import numpy as np
from sklearn.metrics import adjusted_rand_score, f1_score
from sklearn.neighbors import NearestNeighbors

from cellgauge.errors import SkipError
from cellgauge.metrics.sampling import groups

NEIGHBOURS = 15
VOTERS = 10
RESOLUTIONS = (0.1, 0.2, 0.4, 0.7, 1.0, 1.5)


def nearest(points: np.ndarray, count: int = NEIGHBOURS, seed: int = 0) -> np.ndarray:
    """Cells × `count`: each cell's nearest other cells."""
    # Shuffled, since the search breaks ties between identical points by their order.
    order = np.random.default_rng(seed).permutation(len(points))
    search = NearestNeighbors(n_neighbors=min(count, len(points) - 1)).fit(points[order])
    return order[search.kneighbors(return_distance=False)][np.argsort(order)]


def nearest_in_other_batches(points: np.ndarray, batches: np.ndarray, seed: int = 0) -> np.ndarray:
    """Cells × `NEIGHBOURS`, the nearest first."""
    members = groups(batches)
    count = min(NEIGHBOURS, len(points) - max(map(len, members)))
    if not count:
        raise SkipError("there is only one batch")
    order = np.random.default_rng(seed).permutation(len(points))
    found = np.empty((len(points), count), dtype=np.int64)
    for cells in members:
        others = order[batches[order] != batches[cells[0]]]
        found[cells] = others[NearestNeighbors(n_neighbors=count).fit(points[others]).kneighbors(points[cells])[1]]
    return found


def transfer_f1(neighbours: np.ndarray, types: np.ndarray, batches: np.ndarray, scored: np.ndarray) -> float:
    """Macro F1 of a vote among each cell's `neighbours` in other batches, on the types that several batches have."""
    names, codes = np.unique(types, return_inverse=True)
    shared = np.array([bool(name) and len(np.unique(batches[types == name])) > 1 for name in names])
    cells = np.flatnonzero(scored & shared[codes])
    if len(judged := np.unique(codes[cells])) < 2:
        raise SkipError("fewer than two of the scored cells' types are in more than one batch")
    voters, votes = neighbours[cells, :VOTERS], np.zeros((len(cells), len(names)))
    # Unlabelled neighbours abstain, and a tie goes to the nearer ones.
    weights = (types[voters] != "") * (1 - 1e-3 * np.arange(voters.shape[1]))
    np.add.at(votes, (np.arange(len(cells))[:, None], codes[voters]), weights)
    return float(f1_score(codes[cells], votes.argmax(axis=1), labels=judged, average="macro"))


def leiden(neighbours: np.ndarray, seed: int = 0) -> list[np.ndarray]:
    """Leiden's clusters of the neighbour graph, at each of the `RESOLUTIONS`."""
    import igraph

    edges = np.column_stack([np.repeat(np.arange(len(neighbours)), neighbours.shape[1]), neighbours.ravel()])
    graph = igraph.Graph(len(neighbours), edges).simplify()
    igraph.set_random_number_generator(random.Random(seed))
    try:
        return [np.array(graph.community_leiden("modularity", resolution=one).membership) for one in RESOLUTIONS]
    finally:
        igraph.set_random_number_generator(random)


def best_ari(clusterings: list[np.ndarray], types: np.ndarray, conditions: np.ndarray, scored: np.ndarray) -> float:
    """The best clustering's ARI with the types. It is taken within each condition, which may part a type at no cost."""
    parts = [cells[scored[cells]] for cells in groups(conditions)]
    parts = [cells for cells in parts if len(np.unique(types[cells])) > 1]
    if not parts:
        raise SkipError("the scored cells fall in fewer than two types")
    scores = [[adjusted_rand_score(types[cells], clusters[cells]) for cells in parts] for clusters in clusterings]
    return float(np.average(scores, axis=1, weights=list(map(len, parts))).max())


def purity(neighbours: np.ndarray, members: np.ndarray) -> float:
    """The share of the `members`' nearest cells that are members too."""
    if not members.any():
        raise SkipError("no batch has enough cells to hold a type of its own")
    return float(members[neighbours[members, :VOTERS]].mean())
