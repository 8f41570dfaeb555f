"""The one nearest-neighbour vote that labels the unlabelled cells, for every method that needs a label to apply."""

import numpy as np

from cellgauge.matrices import Matrix, principal_components
from cellgauge.methods.contract import UNLABELLED

VOTERS = 15


def complete_labels(log_expression: Matrix, labels: np.ndarray) -> np.ndarray:
    """`labels`, with each unlabelled cell given the distance-weighted vote of its nearest labelled cells."""
    known = labels != UNLABELLED
    if known.all():
        return labels

    from sklearn.neighbors import KNeighborsClassifier

    components = principal_components(log_expression)
    voters = KNeighborsClassifier(min(VOTERS, int(known.sum())), weights="distance")
    completed = labels.copy()
    completed[~known] = voters.fit(components[known], labels[known]).predict(components[~known])
    return completed
