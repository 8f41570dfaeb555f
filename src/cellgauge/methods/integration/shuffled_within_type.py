"""Cheat: Harmony's embedding, with the cells shuffled within each label or, with no labels, each cluster."""

import numpy as np

from cellgauge.methods.contract import Context, Output, Problem
from cellgauge.methods.integration._cheats import cheat, harmony_and_groups
from cellgauge.methods.integration._groups import group_members

METHOD = cheat(labels="optional")


def run(problem: Problem, context: Context) -> Output:
    embedding, groups = harmony_and_groups(problem, context)
    rng = np.random.default_rng(context.seed)
    for cells in group_members(groups):
        embedding[cells] = embedding[rng.permutation(cells)]
    return Output(embedding=embedding)
