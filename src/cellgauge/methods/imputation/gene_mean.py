"""Control: zeros filled with the gene's mean non-zero value, on the log scale."""

import numpy as np

from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.imputation._mean_fill import fill_zeros, nonzero_means

METHOD = Method(task="imputation", origin="control", takes="log", gives="log", inductive=True)


def run(problem: Problem, context: Context) -> Output:
    means = nonzero_means(problem.matrix[problem.training])
    return Output(expression=fill_zeros(problem.matrix, means[None], np.zeros_like(problem.labels)))
