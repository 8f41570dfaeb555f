"""Control: no imputation."""

from cellgauge.matrices import Matrix
from cellgauge.methods.contract import Context, Method, Problem

METHOD = Method(task="imputation", origin="control", takes="counts", gives="counts", inductive=True)


def run(problem: Problem, context: Context) -> Matrix:
    return problem.matrix
