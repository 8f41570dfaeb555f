"""Control: counts averaged along a neighbour graph, then moved towards each cell's own."""

from collections.abc import Iterator

import numpy as np

from cellgauge.errors import InputError
from cellgauge.matrices import cell_totals, dense, principal_components, row_blocks, to_log
from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.imputation._neighbours import neighbour_graph
from cellgauge.methods.imputation._scaling import with_totals

METHOD = Method(task="imputation", origin="control", takes="counts", gives="counts")

GAMMA_SHAPE = 3


def run(problem: Problem, context: Context, *, neighbours: int = 15, steps: int = 3) -> Output:
    if neighbours < 1 or steps < 1:
        raise InputError(f"diffusion needs at least 1 neighbour and 1 step, not {neighbours} and {steps}")
    counts = problem.matrix
    graph = neighbour_graph(principal_components(to_log(counts, problem.size_factors)), neighbours)
    graph.data /= graph[0].nnz

    def blocks() -> Iterator[np.ndarray]:
        for rows in row_blocks(*counts.shape):
            walk = graph[rows]
            for _ in range(steps - 1):
                walk = walk @ graph
            own = dense(counts[rows])
            mean = with_totals(dense(walk @ counts), cell_totals(own))
            # The posterior mean of a Poisson rate whose prior is a Gamma with that mean.
            yield mean * (GAMMA_SHAPE + own) / (GAMMA_SHAPE + mean)

    return Output(expression=blocks())
