"""Control: each cell replaced by the mean of its label. It scores what the labels alone are worth."""

from cellgauge.matrices import row_blocks
from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.integration._groups import group_means
from cellgauge.methods.vote import complete_labels

METHOD = Method(task="integration", origin="control", takes="log", gives="log", labels="needed")


def run(problem: Problem, context: Context) -> Output:
    means = group_means(problem.matrix, problem.labels)
    labels = complete_labels(problem.matrix, problem.labels)
    return Output(expression=(means[labels[rows]] for rows in row_blocks(*problem.matrix.shape)))
