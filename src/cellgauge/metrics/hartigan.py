"""Hartigan's k-means, the kind that R runs, compiled.

Lloyd's algorithm stalls at once in SC3's many dimensions of equal variance, where Hartigan's single transfers go on.
Working from inner products makes a pass over the cells cost the same in any number of dimensions.
"""

import numpy as np
from numba import njit

RANDOM_STARTS = 10
SCRAMBLED_SHARE = 0.7
MOST_PASSES = 200
# A transfer must gain more than rounding can, or two cells could swap for ever.
MARGIN = 1e-5


def best_kmeans(points: np.ndarray, k: int, starts: int, searches: int, rng: np.random.Generator) -> np.ndarray:
    """The best clustering of each of several independent searches (searches × cells).

    A search's first ten starts are from random cells. Each later one is from its best clustering so far, with most
    cells reassigned at random, which finds as good an optimum in about a tenth of the starts.
    """
    centred = (points - points.mean(axis=0)).astype(np.float32)
    gram, cells = centred @ centred.T, len(points)
    fresh = min(starts, RANDOM_STARTS)
    found = []
    for _ in range(searches):
        seeds = rng.random((fresh, cells)).argpartition(k - 1, axis=1)[:, :k].copy()
        draws = rng.random((starts - fresh, cells), dtype=np.float32)
        found.append(_search(gram, seeds, draws))
    return np.array(found)


@njit(cache=True)
def _search(gram: np.ndarray, seeds: np.ndarray, draws: np.ndarray) -> np.ndarray:
    cells, k = len(gram), seeds.shape[1]
    lengths = np.diag(gram).copy()
    best, most = np.zeros(cells, np.int64), -np.inf
    for start in range(len(seeds) + len(draws)):
        if start < len(seeds):
            clusters = _nearest(gram, lengths, seeds[start])
        else:
            clusters = best.copy()
            for cell, draw in enumerate(draws[start - len(seeds)]):
                drawn = int(draw / SCRAMBLED_SHARE * k)
                clusters[cell] = drawn if drawn < k else clusters[cell]
        explained = _transfer(gram, lengths, clusters, k)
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
        _add(products, clusters[cell], gram, cell, 1)
    for cell in range(cells):
        squares[clusters[cell]] += products[clusters[cell], cell]

    movable = np.empty(cells, np.bool_)
    for _ in range(MOST_PASSES):
        _screen(lengths, clusters, sizes, squares, products, movable)
        moves = 0
        for cell in range(cells):
            home = target = clusters[cell]
            if not movable[cell] or sizes[home] == 1:
                continue
            length = lengths[cell]
            least = _change(length, products[home, cell], squares[home], sizes[home], -1) - MARGIN * length
            for other in range(k):
                cost = _change(length, products[other, cell], squares[other], sizes[other], 1)
                if cost < least and other != home:
                    least, target = cost, other
            if target != home:
                for cluster, sign in ((home, -1), (target, 1)):
                    squares[cluster] += length + 2 * sign * products[cluster, cell]
                    sizes[cluster] += sign
                    _add(products, cluster, gram, cell, sign)
                clusters[cell] = target
                moves += 1
        if not moves:
            break
    return (squares / np.maximum(sizes, 1)).sum()


@njit(cache=True, fastmath=True, error_model="numpy")
def _screen(
    lengths: np.ndarray,
    clusters: np.ndarray,
    sizes: np.ndarray,
    squares: np.ndarray,
    products: np.ndarray,
    movable: np.ndarray,
) -> None:
    """Mark the cells that would gain by a move now. The loop vectorises, and spares most cells a closer look."""
    leaving = np.zeros(len(lengths))
    joining = np.full(len(lengths), 1e30)
    for cluster in range(len(sizes)):
        size, square = sizes[cluster], squares[cluster]
        for cell in range(len(lengths)):
            home = clusters[cell] == cluster
            leave = _change(lengths[cell], products[cluster, cell], square, size, -1)
            join = _change(lengths[cell], products[cluster, cell], square, size, 1)
            leaving[cell] += leave if home else 0.0
            joining[cell] = min(joining[cell], 1e30 if home else join)
    for cell in range(len(lengths)):
        movable[cell] = joining[cell] < leaving[cell]


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _change(length: float, product: float, square: float, size: float, sign: int) -> float:
    """By how much a cluster's sum of squares rises when a cell joins (+1), or falls when it leaves (−1)."""
    return (size * (size * length - 2 * product) + square) / max(1.0, size * (size + sign))


@njit(cache=True, fastmath=True, inline="always")
def _add(products: np.ndarray, cluster: int, gram: np.ndarray, cell: int, sign: int) -> None:
    factor = np.float32(sign)
    for index in range(len(gram)):
        products[cluster, index] += factor * gram[cell, index]
