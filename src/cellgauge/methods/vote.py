"""The one nearest-neighbour vote that labels the unlabelled cells, for every method that needs a label to apply."""

import numpy as np

from cellgauge.matrices import Matrix, principal_components
from cellgauge.methods.contract import UNLABELLED

VOTERS = 15


def complete_labels(log_expression: Matrix, labels: np.ndarray) -> np.ndarray:
    """The `vote` in the principal components."""
    return vote(principal_components(log_expression), labels) if (labels == UNLABELLED).any() else labels


def vote(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`labels`, with each unlabelled cell given the distance-weighted vote of its nearest labelled cells."""
    from sklearn.neighbors import KNeighborsClassifier

    known, completed = labels != UNLABELLED, labels.copy()
    if not known.all():
        voters = KNeighborsClassifier(min(VOTERS, int(known.sum())), weights="distance")
        completed[~known] = voters.fit(points[known], labels[known]).predict(points[~known])
    return completed
