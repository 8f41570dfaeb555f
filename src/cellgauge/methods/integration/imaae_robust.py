"""IMAAE for partial, partly wrong or no labels, with the structure within each type put back."""

import logging
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from cellgauge.errors import SkipError
from cellgauge.matrices import Matrix, principal_components
from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.integration import harmony
from cellgauge.methods.integration._communities import find_communities, in_label_gaps, in_unlabelled_communities
from cellgauge.methods.integration._groups import group_means, group_members
from cellgauge.methods.integration._residuals import component_loadings, matched_residuals
from cellgauge.methods.integration._restore import Decoder, balanced_centres, decoded_centres, restore, well_represented
from cellgauge.methods.integration._trust import Verdict, judge_labels
from cellgauge.methods.integration._views import choose_guides, directions, evening_weights
from cellgauge.models.imaae.schedules import BRIEF, SCHEDULES
from cellgauge.models.settings import Checks

METHOD = Method(
    task="integration",
    origin="ours",
    takes="log",
    gives="log",
    output="both",
    labels="optional",
    gpu=True,
    settings="IMAAE trained briefly on revised labels, with the structure within types put back",
    packages=("torch", "harmonypy"),
)

CHECK = Checks("imaae-robust")
LEAST_RELATIVE_LABELLING = 0.5
SMALLEST_TELLING_BATCH = 30  # A smaller one may lack labels by chance.

log = logging.getLogger(__name__)


def run(
    problem: Problem,
    context: Context,
    *,
    revise: bool = True,
    discover: bool = True,
    scaled_view: bool = True,
    unaligned_view: bool = True,
    drop_strays: bool = True,
    network: bool = True,
    schedule: str = "brief",
    recentre: bool = True,
    residuals: bool = True,
    match: bool = True,
    spread: float = 0.15,
    cluster_spread: float = 0.7,
    max_cells: int = 10_000,
) -> Output:
    CHECK.switch(
        revise=revise,
        discover=discover,
        scaled_view=scaled_view,
        unaligned_view=unaligned_view,
        drop_strays=drop_strays,
        network=network,
        recentre=recentre,
        residuals=residuals,
        match=match,
    )
    CHECK.number(1, spread=spread, cluster_spread=cluster_spread)
    CHECK.one_of(("brief", *SCHEDULES), schedule=schedule)
    CHECK.whole(harmony.FEWEST_CELLS, max_cells=max_cells)
    if len(np.unique(problem.batches)) < 2 or len(problem.batches) < harmony.FEWEST_CELLS:
        raise SkipError(f"imaae-robust needs two or more batches, and {harmony.FEWEST_CELLS} or more cells.")
    rng = np.random.default_rng(context.seed)

    components = principal_components(problem.matrix)
    aligner = choose_guides(components, problem.batches, problem.labels, max_cells, rng)
    aligned = aligner.align(components, context)
    evened = principal_components(problem.matrix, weights=evening_weights(problem.matrix))
    views = [aligned, aligner.align(evened, context)] if scaled_view else [aligned]
    # Alignment can merge a rare type into another, but a batch without labels is known only through alignment.
    unaligned = [evened] if unaligned_view and _labelled_throughout(problem) else []
    # In these many small fits, NumPy's and SciPy's threads wait on each other for ten times the work's length.
    with threadpool_limits(1, user_api="blas"):
        verdict = judge_labels(directions(*views, *unaligned), problem.labels, rng, revise=revise)
    labels, discovered = verdict.labels, verdict.labels == UNLABELLED
    if discover:
        labels, discovered = _with_communities(problem, labels, directions(*views), directions(components), rng)
    used_unaligned = bool(unaligned)
    del views, evened, unaligned
    groups = np.unique(labels, return_inverse=True)[1]
    taught = np.where(well_represented(groups, problem.batches), groups, UNLABELLED) if drop_strays else groups

    decode, trained = (
        _imaae(problem, context, schedule, groups, taught) if network else _means(problem.matrix, groups, aligned)
    )
    loadings = component_loadings(problem.matrix, components)
    offsets = matched_residuals(aligned, groups, problem.batches, match=match)
    kept = slice(None if residuals else 0)
    spreads = np.where(discovered, cluster_spread, spread).astype(np.float32)
    decoded = decoded_centres(decode, taught, rng)
    centres = balanced_centres(problem.matrix, taught, problem.batches) if recentre else decoded

    _warn(spreads, verdict)
    notes = {
        "unaligned_view": used_unaligned,
        "distrusted_labels": int(verdict.distrusted.sum()),
        "discovered_groups": len(np.unique(groups[discovered])),
        "discovered_cells": int(discovered.sum()),
    }
    expression = restore(decode, groups, centres, decoded, spreads, offsets[:, kept], loadings[kept])
    columns = _label_columns(problem, verdict) if (problem.labels != UNLABELLED).any() else {}
    return replace(trained, expression=expression, columns=columns, notes={**trained.notes, **notes})


def _labelled_throughout(problem: Problem) -> bool:
    known = problem.labels != UNLABELLED
    batches = [cells for cells in group_members(problem.batches) if len(cells) >= SMALLEST_TELLING_BATCH]
    return all(known[cells].mean() >= LEAST_RELATIVE_LABELLING * known.mean() for cells in batches)


def _with_communities(
    problem: Problem, labels: np.ndarray, aligned: np.ndarray, uncorrected: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """`labels`, with a new one for each community of the cells that no label reaches; and a mark on those cells."""
    discovered = labels == UNLABELLED
    if not (discovered | (problem.labels == UNLABELLED)).any():
        return labels, discovered
    communities = find_communities(aligned, rng)
    discovered |= in_unlabelled_communities(communities, problem.labels)
    discovered |= in_label_gaps(uncorrected, problem.batches, problem.labels, rng)
    return np.where(discovered, labels.max() + 1 + communities, labels), discovered


def _imaae(
    problem: Problem, context: Context, schedule: str, groups: np.ndarray, taught: np.ndarray
) -> tuple[Decoder, Output]:
    from cellgauge.models.imaae.model import fit

    fitted = fit(
        problem.matrix,
        problem.batches,
        taught,
        schedule=BRIEF if schedule == "brief" else schedule,
        device=context.device,
        seed=context.seed,
    )
    model = fitted.model
    codes, unchanged = model.encode(problem.matrix), model.unshared(problem.batches, groups)

    def decode(cells: np.ndarray) -> np.ndarray:
        first, *others = model.correct(problem.matrix[cells], codes[cells], unchanged[cells])
        return np.vstack([first, *others]) if others else first

    return decode, Output(
        embedding=codes,
        losses=fitted.losses,
        notes={"precision": model.precision, "steps": fitted.schedule.steps, "prior_distance": fitted.prior_distance},
    )


def _means(matrix: Matrix, groups: np.ndarray, aligned: np.ndarray) -> tuple[Decoder, Output]:
    """What stands in for a network that is switched off: Harmony's view is the code, and decodes to a group's mean."""
    means = group_means(matrix, groups)
    return lambda cells: means[groups[cells]], Output(embedding=aligned)


def _warn(spreads: np.ndarray, verdict: Verdict) -> None:
    if (spreads < 1).any():
        log.warning(
            "imaae-robust shrinks the variation within cell types. --set spread=1 keeps it, "
            "and --set cluster_spread=1 keeps it in the groups found where there are no labels."
        )
    if count := verdict.distrusted.sum():
        log.warning("imaae-robust distrusts the labels of %d cells; see obs['cellgauge_label_distrusted'].", count)


def _label_columns(problem: Problem, verdict: Verdict) -> dict[str, np.ndarray]:
    names = np.array([*problem.label_names, ""], dtype=object)  # UNLABELLED indexes the last.
    return {
        "cellgauge_label_distrusted": verdict.distrusted,
        "cellgauge_label_suggested": names[np.where(verdict.distrusted, verdict.labels, UNLABELLED)],
        "cellgauge_label_trust": np.where(problem.labels == UNLABELLED, np.nan, verdict.trust),
    }
