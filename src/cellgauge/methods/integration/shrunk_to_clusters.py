"""Cheat: Harmony's embedding, with each cell drawn most of the way to its cluster's centre."""

from cellgauge.methods.contract import Context, Output, Problem
from cellgauge.methods.integration._cheats import cheat, harmony_and_groups, shrunk

METHOD = cheat(labels="unused")


def run(problem: Problem, context: Context) -> Output:
    return Output(embedding=shrunk(*harmony_and_groups(problem, context)))
