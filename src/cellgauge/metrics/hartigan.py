"""Hartigan's k-means, the kind that R runs, compiled.

Lloyd's algorithm stalls at once in SC3's many dimensions of equal variance, where Hartigan's single transfers go on.
Working from inner products makes a pass over the cells cost the same in any number of dimensions.
"""

import numpy as np
from numba import njit

MOST_PASSES = 200
# A transfer must gain more than rounding can, or two cells could swap for ever.
MARGIN = 1 - 1e-5


def best_kmeans(points: np.ndarray, k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    """The clustering with the least sum of squares, of `starts` runs that each begin from `k` random cells."""
    centred = (points - points.mean(axis=0)).astype(np.float32)
    seeds = np.ascontiguousarray(rng.random((starts, len(points))).argpartition(k - 1, axis=1)[:, :k])
    return _best(centred @ centred.T, seeds)


@njit(cache=True)
def _best(gram: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    lengths = np.diag(gram).copy()
    best, most = np.zeros(len(gram), np.int64), -np.inf
    for start in seeds:
        clusters = _nearest(gram, lengths, start)
        explained = _transfer(gram, lengths, clusters, len(start))
        if explained > most:
            best, most = clusters, explained
    return best


@njit(cache=True)
def _nearest(gram: np.ndarray, lengths: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    clusters = np.zeros(len(gram), np.int64)
    least = np.full(len(gram), np.inf, np.float32)
    for cluster, seed in enumerate(seeds):
        for cell in range(len(gram)):
            distance = lengths[seed] - np.float32(2) * gram[seed, cell]
            if distance < least[cell]:
                least[cell], clusters[cell] = distance, cluster
    return clusters


@njit(cache=True, fastmath=True, error_model="numpy")
def _transfer(gram: np.ndarray, lengths: np.ndarray, clusters: np.ndarray, k: int) -> float:
    """Move single cells, in place, until no move lowers the sum of squares. Gives the sum of squares explained."""
    cells = len(gram)
    sizes = np.zeros(k)
    products = np.zeros((k, cells), np.float32)  # Of each cluster's sum with each cell.
    squares = np.zeros(k)  # Of each cluster's sum with itself.
    for cell in range(cells):
        sizes[clusters[cell]] += 1
        _add(products[clusters[cell]], gram[cell], 1)
    for cell in range(cells):
        squares[clusters[cell]] += products[clusters[cell], cell]

    inverse, growth = 1 / np.maximum(sizes, 1), sizes / (sizes + 1)
    settled = 0
    for step in range(MOST_PASSES * cells):
        settled += 1
        if settled > cells:
            break
        cell = step % cells
        home = target = clusters[cell]
        if sizes[home] == 1:
            continue
        distance = lengths[cell] + (squares[home] * inverse[home] - 2 * products[home, cell]) * inverse[home]
        if distance <= (1 - MARGIN) * lengths[cell]:
            continue
        least = MARGIN * distance * sizes[home] / (sizes[home] - 1)
        for other in range(k):
            distance = lengths[cell] + (squares[other] * inverse[other] - 2 * products[other, cell]) * inverse[other]
            if distance * growth[other] < least and other != home:
                least, target = distance * growth[other], other
        if target != home:
            for cluster, sign in ((home, -1), (target, 1)):
                squares[cluster] += lengths[cell] + 2 * sign * products[cluster, cell]
                sizes[cluster] += sign
                inverse[cluster], growth[cluster] = 1 / sizes[cluster], sizes[cluster] / (sizes[cluster] + 1)
                _add(products[cluster], gram[cell], sign)
            clusters[cell], settled = target, 0
    return (squares * inverse).sum()


@njit(cache=True, fastmath=True, inline="always")
def _add(total: np.ndarray, row: np.ndarray, sign: int) -> None:
    factor = np.float32(sign)
    for index in range(len(row)):
        total[index] += factor * row[index]
