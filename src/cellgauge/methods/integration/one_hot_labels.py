"""Cheat: the labels themselves as the embedding. An unlabelled cell gets that of its neighbours after Harmony."""

import numpy as np

from cellgauge.methods.contract import Context, Output, Problem
from cellgauge.methods.integration._cheats import cheat, harmony_and_groups

METHOD = cheat(labels="needed")


def run(problem: Problem, context: Context) -> Output:
    _, labels = harmony_and_groups(problem, context)
    return Output(embedding=np.eye(labels.max() + 1)[labels])
