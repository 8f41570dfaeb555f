"""Control: zeros filled with the gene's mean non-zero value within the cell's given label, on the log scale."""

import numpy as np

from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.imputation._mean_fill import fill_zeros, nonzero_means
from cellgauge.methods.vote import complete_labels

METHOD = Method(task="imputation", origin="control", takes="log", gives="log", labels="needed")


def run(problem: Problem, context: Context) -> Output:
    given = np.unique(problem.labels[problem.labels != UNLABELLED])
    means = np.stack([nonzero_means(problem.matrix[problem.labels == label]) for label in given])
    groups = np.searchsorted(given, complete_labels(problem.matrix, problem.labels))
    return Output(expression=fill_zeros(problem.matrix, means, groups))
