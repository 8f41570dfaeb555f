"""What training the published networks costs, worked out from their layers' sizes."""

import math
from itertools import pairwise

from cellgauge.models.scmultigan import published
from cellgauge.models.scmultigan.recipe import NOISE_SIZE, Recipe

CPU_FLOPS_A_CORE = {"float32": 1e11, "bfloat16": 2.4e11}  # Measured on an AMD EPYC.
BACKWARD_PASSES = 2  # A backward pass costs about two forward ones.
CRITIC_PASSES_AN_UPDATE = 12  # Real, fake and the penalty's slope, with the backward passes of each.


def published_flops(cells: int, genes: int, types: int, recipe: Recipe) -> float:
    """Floating-point operations in the matrix products and convolutions of both stages."""
    learning = recipe.critic_steps + BACKWARD_PASSES
    generators = (2 * learning + recipe.critic_steps) * _generator(genes, types)
    critics = 3 * (recipe.critic_steps * CRITIC_PASSES_AN_UPDATE + 2) * _critic(genes)
    return 2.0 * recipe.steps(cells) * recipe.batch_size * (generators + critics + learning * _imputer(genes))


def published_cpu_seconds(cells: int, genes: int, types: int, recipe: Recipe, threads: int, precision: str) -> float:
    return published_flops(cells, genes, types, recipe) / (CPU_FLOPS_A_CORE[precision] * threads)


def _generator(genes: int, types: int) -> int:
    """Multiplications a cell, as in the two functions below."""
    maps = published.INPUT_MAPS
    pairs = [(maps, maps), (types, published.LABEL_MAPS), *pairwise((*published.GENERATOR_MAPS, 1))]
    return math.ceil(math.sqrt(genes)) ** 2 * (NOISE_SIZE * maps + 9 * sum(map(math.prod, pairs)))


def _critic(genes: int) -> int:
    pixels, first = published.CRITIC_SIDE**2, published.CRITIC_MAPS[0]
    halvings = sum(a * b * pixels // 4**level for level, (a, b) in enumerate(pairwise(published.CRITIC_MAPS), 1))
    return genes * pixels + 9 * (first * pixels + (first + published.LABEL_MAPS) * first * pixels // 4 + halvings)


def _imputer(genes: int) -> int:
    side, maps = published.IMPUTER_SIDE, published.UNET_MAPS
    total = genes * (side**2 + (side - 1) ** 2) + 9 * published.INPUT_MAPS * side**2
    downs = pairwise((published.INPUT_MAPS + published.LABEL_MAPS, *maps))
    for level, ((outer, inner), given) in enumerate(zip(downs, (1, *maps[:-1]), strict=True), 1):
        taken = inner if level == len(maps) else 2 * inner
        total += 25 * (side // 2**level - 1) ** 2 * (outer * inner + taken * given)
    return total
