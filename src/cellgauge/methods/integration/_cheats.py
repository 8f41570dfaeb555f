"""What the cheats share. Each spoils Harmony's embedding in a way that some score pays for, and must not outrank it."""

from typing import Literal

import numpy as np

from cellgauge.methods.contract import UNLABELLED, Context, Method, Problem
from cellgauge.methods.integration import harmony
from cellgauge.methods.integration._groups import group_means
from cellgauge.methods.vote import vote

SPREAD_LEFT = 0.15


def cheat(labels: Literal["unused", "optional", "needed"]) -> Method:
    return Method(
        task="integration",
        origin="control",
        takes="log",
        gives="own",
        output="embedding",
        labels=labels,
        packages=("harmonypy",),
    )


def harmony_and_groups(problem: Problem, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """Harmony's embedding, and a group for each cell: its label, its neighbours' or, with no labels, its cluster."""
    from sklearn.cluster import KMeans

    embedding = harmony.run(problem, context).embedding
    assert embedding is not None
    if (problem.labels != UNLABELLED).any():
        return embedding, vote(embedding, problem.labels)
    clusters = KMeans(min(problem.type_count, len(embedding)), n_init=10, random_state=context.seed)
    return embedding, clusters.fit_predict(embedding)


def shrunk(embedding: np.ndarray, groups: np.ndarray) -> np.ndarray:
    centres = group_means(embedding, groups)[groups]
    return centres + SPREAD_LEFT * (embedding - centres)
