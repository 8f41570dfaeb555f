"""Control: Harmony's embedding, relabelled by logistic regression, each cell moved halfway to its label's mean.

It is the plainest use of labels that also corrects batches, so a method that takes labels should beat it.
"""

import numpy as np

from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.integration import harmony
from cellgauge.methods.integration._groups import group_means

METHOD = Method(
    task="integration",
    origin="control",
    takes="log",
    gives="own",
    output="embedding",
    labels="needed",
    packages=("harmonypy",),
)


def run(problem: Problem, context: Context, *, pull: float = 0.5) -> Output:
    embedding = harmony.run(problem, context).embedding
    assert embedding is not None
    labels = _relabel(embedding, problem.labels)
    return Output(embedding=embedding + pull * (group_means(embedding, labels)[labels] - embedding))


def _relabel(embedding: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A predicted label for every cell, the labelled ones too, so that wrong labels are outvoted."""
    from sklearn.linear_model import LogisticRegression

    known = labels != UNLABELLED
    if len(np.unique(labels[known])) == 1:
        return np.full_like(labels, labels[known][0])
    return LogisticRegression(max_iter=1000).fit(embedding[known], labels[known]).predict(embedding)
