"""How far apart two sets of cells lie."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from cellgauge.errors import SkipError
from cellgauge.matrices import Matrix, cell_totals

VOTERS = 15
MOST_CELLS = 10_000


def vote_accuracy(points: np.ndarray, first: np.ndarray, seed: int = 0) -> float:
    """Balanced accuracy of a vote among each cell's nearest others. `first` marks one type; chance is 0.5."""
    # Shuffled, since the search breaks ties between identical points by their order.
    order = np.random.default_rng(seed).permutation(len(points))[:MOST_CELLS]
    points, first = points[order], first[order]
    smaller = min(first.sum(), (~first).sum())
    if smaller < 2:
        raise SkipError("one of the two types has fewer than two scored cells")
    neighbours = NearestNeighbors(n_neighbors=min(VOTERS, smaller - 1)).fit(points).kneighbors(return_distance=False)
    # Against the type's share of the cells, not a half, so that the rarer type can win.
    voted_first = first[neighbours].mean(axis=1) > first.mean()
    return float((voted_first[first].mean() + 1 - voted_first[~first].mean()) / 2)


def relative_distance(after: Matrix, before: Matrix, target: Matrix) -> float:
    """The distance of the cells' mean from the target's mean after correction, over that distance before."""
    now, then, goal = (cell_totals(cells.T) / cells.shape[0] for cells in (after, before, target))
    if np.array_equal(then, goal):
        raise SkipError("the cells matched their target before correction")
    return float(np.linalg.norm(now - goal) / np.linalg.norm(then - goal))
