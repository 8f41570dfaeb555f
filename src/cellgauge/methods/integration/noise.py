"""Cheat: random numbers as the embedding, in which batches mix perfectly."""

import numpy as np

from cellgauge.matrices import COMPONENTS
from cellgauge.methods.contract import Context, Method, Output, Problem

METHOD = Method(task="integration", origin="control", takes="log", gives="own", output="embedding")


def run(problem: Problem, context: Context) -> Output:
    return Output(embedding=np.random.default_rng(context.seed).standard_normal((len(problem.batches), COMPONENTS)))
