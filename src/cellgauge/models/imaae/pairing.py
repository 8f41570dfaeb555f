"""Training tuples: one cell of a type from each batch that has the type."""

from dataclasses import dataclass

import numpy as np

from cellgauge.matrices import row_blocks

MOST_MEMBERS = 2**17  # Of all training tuples together, since they are held dense.
MOST_TUPLES_A_TYPE = 1000
NEIGHBOURS = 5


@dataclass(frozen=True)
class Tuples:
    """An entry a member: `cells` holds its row in the matrix, and `numbers` the tuple that it is in, from 0."""

    cells: np.ndarray
    numbers: np.ndarray


def draw_tuples(
    batches: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
    components: np.ndarray | None = None,
    most_members: int = MOST_MEMBERS,
) -> Tuples:
    """Draw as many tuples of a type as it has cells in an average batch, up to a cap. Negative labels are left out.

    Members are drawn at random or, given each cell's principal `components`, as neighbours.
    """
    types = [_split(cells, batches) for cells in _split(np.flatnonzero(labels >= 0), labels)]
    widths = np.array([len(groups) for groups in types])
    counts = _capped(np.array([sum(map(len, groups)) for groups in types]) // widths, widths, most_members)
    tables = [
        _at_random(groups, count, rng) if components is None else _as_neighbours(groups, count, rng, components)
        for groups, count in zip(types, counts, strict=True)
    ]
    numbers = np.repeat(np.arange(counts.sum()), np.repeat(widths, counts))
    return Tuples(np.concatenate([table.ravel() for table in tables]), numbers)


def one_batch_types(batches: np.ndarray, labels: np.ndarray) -> dict[int, int]:
    """The types that only one batch has, each with that batch. Negative labels are left out."""
    types = _split(np.flatnonzero(labels >= 0), labels)
    return {int(labels[cells[0]]): int(batches[cells[0]]) for cells in types if np.ptp(batches[cells]) == 0}


def _split(cells: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
    ordered = cells[np.argsort(keys[cells], kind="stable")]
    return np.split(ordered, np.flatnonzero(np.diff(keys[ordered])) + 1) if len(cells) else []


def _capped(counts: np.ndarray, widths: np.ndarray, most_members: int) -> np.ndarray:
    """Members are held dense, so an atlas of many types and batches lowers the cap until they fit."""
    caps = np.arange(1, MOST_TUPLES_A_TYPE + 1)
    members = np.minimum(counts, caps[:, None]) @ widths
    return np.minimum(counts, caps[members <= most_members].max(initial=1))


def _at_random(groups: list[np.ndarray], count: int, rng: np.random.Generator) -> np.ndarray:
    return np.column_stack([rng.choice(cells, count) for cells in groups])


def _as_neighbours(
    groups: list[np.ndarray], count: int, rng: np.random.Generator, components: np.ndarray
) -> np.ndarray:
    """Each batch in turn supplies a random cell; every other adds one of its cells nearest to that one."""
    directions = [_directions(components[cells]) for cells in groups]
    leaders = np.arange(count) % len(groups)
    places = _at_random([np.arange(len(cells)) for cells in groups], count, rng)
    queries = np.stack([directions[leader][row[leader]] for leader, row in zip(leaders, places, strict=True)])
    for column, candidates in enumerate(directions):
        followers = leaders != column
        places[followers, column] = _near(queries[followers], candidates, rng)
    return np.column_stack([cells[place] for cells, place in zip(groups, places.T, strict=True)])


def _directions(points: np.ndarray) -> np.ndarray:
    # Uncentred, the few cells on the side that faces the other batch would be everybody's neighbours.
    centred = points - points.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-12)


def _near(queries: np.ndarray, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    reach = min(NEIGHBOURS, len(candidates))
    nearest = np.empty((len(queries), reach), dtype=np.int64)
    for rows in row_blocks(len(queries), len(candidates)):
        nearest[rows] = np.argpartition(queries[rows] @ candidates.T, -reach, axis=1)[:, -reach:]
    return nearest[np.arange(len(queries)), rng.integers(reach, size=len(queries))]
