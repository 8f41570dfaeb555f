"""IMAAE's idea without its network: in each group of like cells, the batches move to a balanced anchor.

Only the estimated batch effect is taken off a cell. docs/imaae-robust.md describes the steps.
"""

import logging

import numpy as np

from cellgauge.errors import SkipError
from cellgauge.matrices import dense, small_blocks
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.models.settings import Checks

METHOD = Method(
    task="integration",
    origin="ours",
    takes="log",
    gives="log",
    labels="optional",
    checks_labels=True,
    settings="batch offsets from balanced anchors, with no network",
)

CHECK = Checks("imaae-robust")
FEWEST_CELLS = 16
LEAST_SHARED_CLUSTERS = 0.05

log = logging.getLogger(__name__)


def run(problem: Problem, context: Context, *, components: int = 30, max_cells: int = 10_000) -> Output:
    from threadpoolctl import threadpool_limits

    from cellgauge.methods.integration.imaae_robust.genes import fit_correction, measured_genes
    from cellgauge.methods.integration.imaae_robust.labels import review_labels
    from cellgauge.methods.integration.imaae_robust.matching import Match, match_cells, rematch
    from cellgauge.methods.integration.imaae_robust.offsets import of_cells
    from cellgauge.methods.integration.imaae_robust.sample import choose_sample, guides

    CHECK.whole(2, components=components)
    CHECK.whole(FEWEST_CELLS, max_cells=max_cells)
    matrix, batches, rng = problem.matrix, problem.batches, np.random.default_rng(context.seed)
    if len(np.unique(batches)) < 2 or len(batches) < FEWEST_CELLS:
        raise SkipError(f"imaae-robust needs two or more batches, and {FEWEST_CELLS} or more cells.")
    blocks = list(small_blocks(*matrix.shape))
    sample = choose_sample(batches, problem.labels, max_cells, rng)
    sampled = dense(matrix[sample])
    centre = sampled.mean(axis=0)

    def embed(match: Match) -> np.ndarray:
        table = match.design.table(uncorrected[sample])
        moves = (of_cells(table, match.memberships[guide[rows]], batches[rows]) for rows in blocks)
        return uncorrected - np.vstack(list(moves))

    # In these many small products, the threads of NumPy, SciPy and scikit-learn wait on each other.
    with threadpool_limits(1):
        match = match_cells(sampled - centre, batches[sample], components, context.seed)
        uncorrected = np.vstack([matrix[rows] @ match.axes for rows in blocks]) - centre @ match.axes
        guide = guides(uncorrected, batches, sample)
        labelled = (problem.labels != UNLABELLED).any()
        review = review_labels(problem, embed(match), uncorrected, sample, rng) if labelled else None
        if review and (review.labels != UNLABELLED).any():
            match = rematch(sampled - centre, match, batches[sample], review.labels, context.seed)

    if alone := np.flatnonzero(match.design.shared_clusters < LEAST_SHARED_CLUSTERS).tolist():
        names = ", ".join(str(problem.batch_names[batch]) for batch in alone)
        log.warning("These batches have few cells like those of any other, and may be left uncorrected: %s.", names)
    correction = fit_correction(sampled, match.design, measured_genes(matrix, batches))
    if lifted := correction.lifted_genes(match.design):
        log.info(
            "%d genes differ so much between batches that some of their zeros are raised. If whole batches differ in a "
            "treatment, its effect is removed with theirs; .raw keeps it.",
            lifted,
        )
    return Output(
        expression=(
            correction.applied(dense(matrix[rows]), match.memberships[guide[rows]], batches[rows]) for rows in blocks
        ),
        components=embed(match),
        columns=review.columns if review else {},
        notes={"clusters": match.memberships.shape[1], **(review.notes if review else {})},
    )
