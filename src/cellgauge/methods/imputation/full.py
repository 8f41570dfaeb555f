"""Oracle control: the true counts, which it is handed in place of the observed ones."""

from cellgauge.matrices import Matrix
from cellgauge.methods.contract import Context, Method, Problem

METHOD = Method(task="imputation", origin="control", takes="counts", gives="counts", inductive=True, oracle=True)


def run(problem: Problem, context: Context) -> Matrix:
    return problem.matrix
