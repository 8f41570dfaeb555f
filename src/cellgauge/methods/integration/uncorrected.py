"""Control: the input as it is."""

from cellgauge.matrices import Matrix
from cellgauge.methods.contract import Context, Method, Problem

METHOD = Method(task="integration", origin="control", takes="log", gives="log", inductive=True)


def run(problem: Problem, context: Context) -> Matrix:
    return problem.matrix
